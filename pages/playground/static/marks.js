// @ts-check
// Painted points in a link. See marks.py.

const DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const BASE = DIGITS.length;
const [REACH, SIDE] = [200, 401];

/** @param {string | null | undefined} text @returns {number[][]} */
export function parse(text) {
  if (!text || text === "none") return [];
  if (!text.startsWith("p")) return text.split(",").map((pair) => pair.split(":").map(Number));
  return (text.slice(1).match(/.../g) ?? []).map((word) => {
    const cell = [...word].reduce((sum, digit) => sum * BASE + DIGITS.indexOf(digit), 0);
    return [Math.floor(cell / SIDE), cell % SIDE].map((index) => (index - REACH) / 100);
  });
}

/** To the nearest hundredth. Null stands for no points. @param {number[][]} points */
export function format(points) {
  const word = (/** @type {number[]} */ point) => {
    const [x, y] = point.map((value) => Math.round(100 * value) + REACH);
    return [BASE ** 2, BASE, 1].map((place) => DIGITS[Math.floor((x * SIDE + y) / place) % BASE]).join("");
  };
  return points.length ? `p${points.map(word).join("")}` : null;
}
