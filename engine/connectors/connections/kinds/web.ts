import { fileKinds } from "../../remote-files/kinds.ts";

export default fileKinds.web;
