import { expect, test } from "vitest";
import { rulesFor } from "../../shared/browser/consent/autoconsent.ts";

const namesFor = async (url) => JSON.parse(await rulesFor(url)).autoconsent.map(({ name }) => name);

test("a page is sent the rules for any site, and those for its own", async () => {
  const general = await namesFor("https://shop.example/");
  expect(general).toContain("osano");
  expect(general).not.toContain("reddit.com");
  expect(await namesFor("https://www.reddit.com/r/privacy")).toEqual(
    expect.arrayContaining([...general, "reddit.com"]),
  );
});
