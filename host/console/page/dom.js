// Everything on the page is built with these, so no text can ever become markup.

export const $ = (id) => document.getElementById(id);

export function html(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Rebuilds an element's children only when what they show has changed.
export function fill(element, value, build) {
  const shown = JSON.stringify(value);
  if (element.shown !== shown) element.replaceChildren(...build(value));
  element.shown = shown;
}

export function coloured(element, word) {
  element.style.setProperty("--colour", word.colour);
  return element;
}

export const chip = (word, tag = "span") =>
  coloured(html(tag, word.imagined ? "word imagined" : "word", word.text), word);

export function clock(seconds) {
  const two = (number) => String(Math.floor(number % 60)).padStart(2, "0");
  return `${Math.floor(seconds / 3600)}:${two(seconds / 60)}:${two(seconds)}`;
}

export function bytes(base64) {
  const text = atob(base64), array = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) array[i] = text.charCodeAt(i);
  return array;
}

export const theme = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);
