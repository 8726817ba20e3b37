// The API's reference, drawn from its OpenAPI description.

import { html } from "./elements.js";
import { ask } from "./requests.js";

const JSON_TYPE = "application/json";
const { paths, components } = await ask("openapi.json");
const nameOf = (schema) => schema.$ref.split("/").at(-1);
const resolved = (schema) => (schema.$ref ? components.schemas[nameOf(schema)] : schema);

function typeOf(schema) {
  if (schema.$ref) return [html("a", { href: `#${nameOf(schema)}` }, nameOf(schema))];
  if (schema.anyOf) return schema.anyOf.flatMap((one) => [" or ", ...typeOf(one)]).slice(1);
  return schema.items ? ["list of ", ...typeOf(schema.items)] : [schema.type];
}

function table(rows) {
  const row = ([name, ...cells]) =>
    html("tr", {}, html("th", { scope: "row" }, name), cells.map((cell) => html("td", {}, cell)));
  return html("div", { class: "scroller" }, html("table", {}, rows.map(row)));
}

function fields(schema) {
  const entries = Object.entries(resolved(schema).properties);
  return table(entries.map(([name, field]) => [name, typeOf(field), field.description]));
}

function trial(path, method, type, example) {
  const text = type === JSON_TYPE ? JSON.stringify(example) : `${new URLSearchParams(example)}`;
  const body = type && html("textarea", { "aria-label": "Body", spellcheck: false }, text);
  const answer = html("pre", { role: "status" });
  const send = async () => {
    const options = body ? { headers: { "Content-Type": type }, body: body.value } : {};
    try {
      const response = await fetch(`.${path}`, { method, ...options });
      let content = await response.text();
      if (response.ok) content = JSON.stringify(JSON.parse(content), null, 2);
      answer.textContent = `${response.status} ${response.statusText}\n${content}`;
    } catch (error) {
      answer.textContent = error.message;
    }
  };
  return [body, html("button", { onclick: send }, "Try it"), answer];
}

function route(path, method, { description, requestBody, responses }) {
  const bodies = Object.entries(requestBody?.content ?? {});
  const [type, { schema } = {}] = bodies[0] ?? [];
  const answers = Object.entries(responses).map(([status, { description, content }]) => {
    const json = content[JSON_TYPE];
    return [status, json ? typeOf(json.schema) : "plain text", description];
  });
  return html(
    "section",
    { class: "card", "aria-label": path },
    html("h2", {}, `${method.toUpperCase()} ${path}`),
    html("p", {}, description),
    type && [html("h3", {}, `Body: ${bodies.map(([name]) => name).join(" or ")}`), fields(schema)],
    html("h3", {}, "Answers"),
    table(answers),
    trial(path, method, type, schema?.examples[0]),
  );
}

document.querySelector("main").append(
  ...Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => route(path, method, operation)),
  ),
  ...Object.entries(components.schemas).map(([name, schema]) =>
    html("section", { class: "card", id: name }, html("h2", {}, name), fields(schema)),
  ),
);
