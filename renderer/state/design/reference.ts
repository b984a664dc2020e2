import type { Reference } from "../../../shared/api/design.ts";
import { create } from "zustand";
import { host } from "../../host.ts";

const useLoaded = create<{ reference?: Reference }>(() => ({}));

/** The functions and schemas that belong to no one step. */
export const useReference = () => useLoaded(({ reference }) => reference);

export const loadReference = async () => useLoaded.setState({ reference: await host.reference() });
export const currentReference = () => useLoaded.getState().reference;
