// The broker sends bytes as an excerpt: null, or {Data, Size} where Data is their start in base64.

export const bytesOf = (excerpt) => Uint8Array.from(atob(excerpt.Data), (c) => c.charCodeAt(0));

export const base64Of = (bytes) => btoa(Array.from(bytes, (b) => String.fromCharCode(b)).join(""));

/** Returns an excerpt's text, or null if it is binary. */
export function textOf(excerpt) {
  const bytes = bytesOf(excerpt);
  if (bytes.some((b) => b < 9 || (b > 13 && b < 32))) return null;
  try {
    // An excerpt can end within a character.
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes, { stream: bytes.length < excerpt.Size });
  } catch {
    return null;
  }
}

export const hexOf = (bytes) => Array.from(bytes, (b) => b.toString(16).padStart(2, "0")).join(" ");

/** Lays bytes out sixteen to a line, with their offsets and printable characters. */
export function hexDump(bytes) {
  const lines = [];
  for (let at = 0; at < bytes.length; at += 16) {
    const row = bytes.subarray(at, at + 16);
    const printable = Array.from(row, (b) => (b >= 32 && b < 127 ? String.fromCharCode(b) : "·")).join("");
    lines.push(`${at.toString(16).padStart(6, "0")}  ${hexOf(row).padEnd(47)}  ${printable}`);
  }
  return lines.join("\n");
}
