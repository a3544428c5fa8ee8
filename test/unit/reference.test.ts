// The reference pages come from the code. `npm run docs` writes them again; this fails while one is out of date.
import { expect, test } from "vitest";
import { z } from "zod";
import { createProgram } from "../../cli/program.ts";
import { operations } from "../../services/gateway/api/index.ts";
import { settingsGroups } from "../../shared/settings/catalogue.ts";
import { consumers, questions, streams, topics } from "../../streams/catalogue.ts";
import { questionSubject } from "../../streams/subjects.ts";

const code = (text) => `\`${text}\``;

function table(headings, rows) {
  const line = (cells) => `| ${cells.map((cell) => String(cell).replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(headings), line(headings.map(() => "---")), ...rows.map(line)].join("\n");
}

function page(name, title, ...blocks) {
  const text = [`# ${title}`, "<!-- Written by `npm run docs`. -->", ...blocks].join("\n\n");
  return expect(`${text}\n`).toMatchFileSnapshot(`../../docs/reference/${name}.md`);
}

test("settings", () => {
  const defaultOf = (name, schema) =>
    name === "SPOOR_DATA_DIR" ? "~/.spoor" : String(z.safeParse(schema, undefined).data ?? "");
  const sections = settingsGroups.map(({ title, schema }) => {
    const rows = Object.entries(schema.shape).map(([name, field]) => {
      const fallback = defaultOf(name, field);
      return [code(name), fallback && code(fallback), field.description];
    });
    return `## ${title}\n\n${table(["Variable", "Default", "Meaning"], rows)}`;
  });
  const intro = "Settings are environment variables. A command that joins a running system uses that system's.";
  return page("settings", "Settings", intro, ...sections);
});

test("commands", () => {
  const describe = (command, path) => {
    const name = `${path} ${command.name()}`;
    const words = command.registeredArguments.map((argument) =>
      command.createHelp().argumentTerm(argument).toUpperCase(),
    );
    const options = command.options.map((option) => [
      code(option.flags),
      command.createHelp().optionDescription(option),
    ]);
    const own = [
      `## ${[name, ...words].join(" ")}`,
      command.description().replace(/^./, (first) => first.toUpperCase()),
    ];
    return [
      [...own, ...(options.length > 0 ? [table(["Option", "Meaning"], options)] : [])].join("\n\n"),
      ...command.commands.flatMap((child) => describe(child, name)),
    ];
  };
  const intro = `Results go to standard output, progress and logs to standard error. With \`--json\`, standard output is one JSON
object a line. Exit status: 0 done, 1 failed, 2 bad usage or input, 3 done but \`--fail-on\` was reached.`;
  return page(
    "commands",
    "Commands",
    intro,
    ...createProgram().commands.flatMap((command) => describe(command, "spoor")),
  );
});

test("subjects", () => {
  const sections = streams.map((stream) => {
    const rows = topics
      .filter((topic) => topic.stream === stream)
      .map((topic) => {
        const readers = consumers.filter((consumer) => consumer.topic === topic).map(({ name }) => name);
        return [code(topic.subject), topic.from.join(", "), readers.join(", "), topic.description];
      });
    const heading = `## ${stream.name}${stream.regional ? "_{region}" : ""}`;
    const about = `${stream.description}. Kept for ${stream.maxAgeDays} d.`;
    return [heading, about, table(["Subject", "From", "Consumers", "Carries"], rows)].join("\n\n");
  });
  const asked = questions.map((question) => [code(questionSubject(question)), question.description]);
  const intro = `Each body's schema is beside its declaration in \`streams/\`. [integrating.md](../integrating.md) lists the subjects
that upstream systems use; the rest are between Spoor's own services.`;
  return page(
    "subjects",
    "Streams and subjects",
    intro,
    ...sections,
    "## Questions",
    table(["Subject", "Answer"], asked),
  );
});

test("routes", () => {
  const tokens = { public: "none", tenant: "any", operator: "operator" };
  const rows = operations.map(({ method, path, access, summary }) => [
    code(`${method.toUpperCase()} ${path}`),
    tokens[access],
    summary,
  ]);
  return page(
    "routes",
    "HTTP routes",
    "`GET /api/openapi.json` has each route's fields.",
    table(["Route", "Token", "Does"], rows),
  );
});
