import { expect, test } from "vitest";
import { keepSecret, quoted, redact, redactWhole } from "./secrets.ts";

const RANDOM = "Kx7mQ2vLp9Rt4Wz8Hn3Bd6Yc5Fg1";

test.for([
  [RANDOM, "near 'Kx7mQ2vLp9Rt4Wz8Hn3Bd6Y...' at line 1", "near '••••...' at line 1"],
  [RANDOM, "LINE 1: ...n3Bd6Yc5Fg1' VALID", "LINE 1: ...••••' VALID"],
  [RANDOM, `role "${RANDOM.toLowerCase()}" is unknown`, 'role "••••" is unknown'],
  [RANDOM, "got Kx7mQ2vLp9Rt4Wz8Hn3Bd6Yc5\n  Fg1.", "got ••••."],
  ["it's-my-Pass", "near 'it''s-my-Pass'", "near '••••'"],
  ["Blue-Horse!", "no BLUE-HORSE! here", "no •••• here"],
  ["correct horse battery staple", "near 'correct horse...'", "near '••••...'"],
  ["warehouse_2024!", "The warehouse is closed", "The warehouse is closed"],
  [
    "https://hooks.example.com/T01/aB3dE5fG7h",
    "https://hooks.example.com/ is down",
    "https://hooks.example.com/ is down",
  ],
])("of %s, a message shows no piece: %s", ([password, message, shown]) => {
  keepSecret(password);
  expect(redact(message)).toBe(shown);
});

test("a password is hidden before a text is cut, and what identifies a request keeps its pieces", () => {
  keepSecret(RANDOM);
  expect(quoted(`PASSWORD '${RANDOM}'`, 16)).toBe("PASSWORD '••••'");
  expect(redactWhole("id=Kx7mQ2vLp9")).toBe("id=Kx7mQ2vLp9");
});
