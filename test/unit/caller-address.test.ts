import { expect, test } from "vitest";
import { callerAddress } from "../../services/gateway/access/address.ts";

const proxies = ["10.0.0.0/8"];

test.each([
  ["with no proxy configured, the header is ignored", "10.0.0.1", "203.0.113.9", [], "10.0.0.1"],
  ["from a peer that is no proxy, too", "198.51.100.7", "203.0.113.9", proxies, "198.51.100.7"],
  ["a proxy names the caller", "::ffff:10.0.0.1", "203.0.113.9", proxies, "203.0.113.9"],
  ["through two proxies", "10.0.0.1", "203.0.113.9, 10.0.0.2", proxies, "203.0.113.9"],
  ["what the caller put first is not believed", "10.0.0.1", "192.0.2.1, 203.0.113.9", proxies, "203.0.113.9"],
  ["nor is what is no address", "10.0.0.1", "unknown", proxies, "10.0.0.1"],
])("%s", (_, peer, header, trusted, expected) => {
  expect(callerAddress(peer, header, trusted)).toBe(expected);
});
