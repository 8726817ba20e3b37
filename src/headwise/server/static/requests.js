// Calls to the server, and files for the user.

import { html } from "./elements.js";

export async function ask(route, body, signal) {
  const headers = { "Content-Type": "application/json" };
  const options = body ? { method: "POST", headers, body: JSON.stringify(body) } : {};
  const response = await fetch(route, { ...options, signal }).catch(() => {
    throw new Error("the server does not answer; is headwise serve still running?");
  });
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? `the server answered with status ${response.status}`);
}

export function save(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function savePicture(name, conllu) {
  save(name, (await ask("page/picture", { conllu })).svg);
}
