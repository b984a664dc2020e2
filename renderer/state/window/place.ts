// Where on the board the user is. It is all in the address, so that any place can be linked to.
import { create } from "zustand";

export interface Place {
  page?: string;
  run?: string;
  flow?: string;
  status?: string;
}

const placeNow = (): Place => Object.fromEntries(new URLSearchParams(location.search));

export const usePlace = create<Place>(() => ({}));

export function addressOf(place: Place | Record<string, string | undefined>): string {
  const search = new URLSearchParams(Object.entries(place).filter(([, value]) => value)).toString();
  return search ? `?${search}` : "./";
}

export function goTo(place: Place): void {
  history.pushState(null, "", addressOf(place));
  usePlace.setState(placeNow(), true);
}

export function followAddress(): void {
  const follow = () => usePlace.setState(placeNow(), true);
  window.addEventListener("popstate", follow);
  follow();
}
