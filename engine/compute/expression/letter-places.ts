/*
 * Comparisons that first note where the letters of one text are. The notes on the last text are kept, as a search
 * compares many others with it.
 */

/** Past this length, the shorter text is noted, as the notes take a bit for each place and letter. */
const LONG_TEXT = 1024;

let noted = "";
/** By character code, a number from 1 for each letter of the noted text, and 0 for all others. */
const letterNumbers = new Uint16Array(2 ** 16);
let letters = 1;
let words = 0;
/** For each letter, a bit for each of its places, in 32-bit words. */
let masks = new Int32Array(0);
/** For each word: where a column of the table of distances goes up, where down, and where its diagonal stays level. */
let column = new Int32Array(0);
/** The first place of each letter, and for each place the next with the same letter. */
let firstPlaces = new Int32Array(1).fill(2 ** 30);
let nextPlaces = new Int32Array(0);
let unusedPlaces = new Int32Array(1);
let taken = new Uint8Array(0);
let matched = new Uint16Array(0);

function note(text: string): void {
  for (let at = 0; at < noted.length; at++) letterNumbers[noted.charCodeAt(at)] = 0;
  noted = text;
  letters = 1;
  for (let at = 0; at < text.length; at++) letterNumbers[text.charCodeAt(at)] ||= letters++;
  words = (text.length + 31) >> 5;
  if (masks.length < letters * words) masks = new Int32Array(2 * letters * words);
  if (taken.length < text.length) {
    const room = 2 * text.length + 1;
    column = new Int32Array(3 * room);
    firstPlaces = new Int32Array(room);
    nextPlaces = new Int32Array(room);
    unusedPlaces = new Int32Array(room);
    taken = new Uint8Array(room);
    matched = new Uint16Array(room);
  }
  masks.fill(0, 0, letters * words);
  firstPlaces.fill(2 ** 30, 0, letters);
  for (let at = text.length - 1; at >= 0; at--) {
    const letter = letterNumbers[text.charCodeAt(at)];
    masks[letter * words + (at >> 5)] |= 1 << at;
    nextPlaces[at] = firstPlaces[letter];
    firstPlaces[letter] = at;
  }
}

/**
 * The edits between two texts, by Myers's bit-parallel method with Hyyrö's term for swapped neighbours.
 * It is several times faster than fastest-levenshtein, which starts afresh for each pair and counts no swaps.
 */
export function countEdits(one: string, other: string, swaps: boolean): number {
  if (other.length > LONG_TEXT && other.length > one.length) return countEdits(other, one, swaps);
  if (other.length === 0) return one.length;
  if (other !== noted) note(other);
  const bits = masks;
  const state = column;
  const count = words;
  const lastBit = (other.length - 1) & 31;
  for (let word = 0; word < count; word++) {
    state[3 * word] = -1;
    state[3 * word + 1] = state[3 * word + 2] = 0;
  }
  let edits = other.length;
  for (let at = 0, before = 0; at < one.length; at++) {
    const row = letterNumbers[one.charCodeAt(at)] * count;
    let rises = 0;
    let falls = 0;
    for (let word = 0, riseIn = 1, fallIn = 0, swapIn = 0; word < count; word++) {
      const up = state[3 * word];
      const down = state[3 * word + 1];
      const same = bits[row + word];
      const starts = same | fallIn;
      let level = ((((starts & up) + up) | 0) ^ up) | starts | down;
      if (swaps) {
        const unlevel = ~state[3 * word + 2] & same;
        level |= ((unlevel << 1) | swapIn) & bits[before + word];
        swapIn = unlevel >>> 31;
        state[3 * word + 2] = level;
      }
      rises = down | ~(level | up);
      falls = level & up;
      const risen = (rises << 1) | riseIn;
      state[3 * word] = (falls << 1) | fallIn | ~(level | risen);
      state[3 * word + 1] = risen & level;
      riseIn = rises >>> 31;
      fallIn = falls >>> 31;
    }
    edits += ((rises >>> lastBit) & 1) - ((falls >>> lastBit) & 1);
    before = row;
  }
  return edits;
}

/** Jaro's measure, where equal characters match if they are within `reach` of each other. */
export function jaroWithin(one: string, other: string, reach: number): number {
  if (other.length > LONG_TEXT && other.length > one.length) return jaroWithin(other, one, reach);
  if (other !== noted) note(other);
  const unused = unusedPlaces;
  const next = nextPlaces;
  const isTaken = taken;
  const inOrder = matched;
  for (let letter = 0; letter < letters; letter++) unused[letter] = firstPlaces[letter];
  let matches = 0;
  for (let at = 0; at < one.length; at++) {
    const code = one.charCodeAt(at);
    const letter = letterNumbers[code];
    let place = unused[letter];
    while (place < at - reach) place = next[place];
    if (place <= at + reach) {
      isTaken[place] = 1;
      inOrder[matches++] = code;
      place = next[place];
    }
    unused[letter] = place;
  }
  if (matches === 0) return 0;
  let misplaced = 0;
  for (let place = 0, match = 0; match < matches; place++) {
    misplaced += isTaken[place] & Number(other.charCodeAt(place) !== inOrder[match]);
    match += isTaken[place];
    isTaken[place] = 0;
  }
  return (matches / one.length + matches / other.length + (matches - (misplaced >> 1)) / matches) / 3;
}

const isSpace = (code: number) => /\s/.test(String.fromCharCode(code));
/** By character code: 1 for a space, 2 for anything else, and 0 until it has been met. */
const kinds = new Uint8Array(2 ** 16);

/** Fills `pairs` with the pairs of neighbouring letters in a text's words, and gives their number. */
function findPairs(text: string, pairs: Int32Array): number {
  let count = 0;
  for (let at = 0, before = -1; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const kind = (kinds[code] ||= isSpace(code) ? 1 : 2);
    if (kind === 2 && before >= 0) pairs[count++] = (before << 16) | code;
    before = kind === 2 ? code : -1;
  }
  return count;
}

const hashOfPair = (pair: number) => Math.imul(pair, 0x9e3779b1) >>> 20;

let foundPairs = new Int32Array(0);
/** The last text's different pairs, numbered from 1, and how often it has each. `hashes` spares most looks into the map. */
const paired = {
  text: "",
  total: 0,
  numbers: new Map<number, number>(),
  counts: [0],
  hashes: new Uint8Array(2 ** 12),
};
const leftOfPair: number[] = [];

function pairsOf(text: string): number {
  const upper = text.toUpperCase();
  if (foundPairs.length < upper.length) foundPairs = new Int32Array(2 * upper.length);
  return findPairs(upper, foundPairs);
}

function notePairs(text: string): void {
  const { numbers, counts, hashes } = paired;
  for (const pair of numbers.keys()) hashes[hashOfPair(pair)] = 0;
  numbers.clear();
  counts.length = 1;
  paired.text = text;
  paired.total = pairsOf(text);
  for (let at = 0; at < paired.total; at++) {
    const pair = foundPairs[at];
    if (!numbers.has(pair)) numbers.set(pair, counts.push(0) - 1);
    counts[numbers.get(pair)!]++;
    hashes[hashOfPair(pair)] = 1;
  }
}

/** The share of pairs of neighbouring letters that two texts have in common. */
export function pairSimilarity(one: string, other: string): number {
  if (other !== paired.text) notePairs(other);
  const { numbers, counts, hashes } = paired;
  const own = pairsOf(one);
  if (own + paired.total === 0) return one.toUpperCase() === other.toUpperCase() ? 1 : 0;
  for (let number = 0; number < counts.length; number++) leftOfPair[number] = counts[number];
  let shared = 0;
  for (let at = 0; at < own; at++) {
    const pair = foundPairs[at];
    if (hashes[hashOfPair(pair)] === 1 && leftOfPair[numbers.get(pair) ?? 0]-- > 0) shared++;
  }
  return (2 * shared) / (own + paired.total);
}
