export { apiConnection as default } from "../../network/api/connection.ts";
