import { expect, test } from "vitest";
import { isPermitted } from "../../shared/egress/ranges.ts";

const refused = `
  0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.255.0.9 169.254.169.254 172.16.0.1 172.31.255.255
  192.0.0.1 192.0.2.1 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255
  :: ::1 fe80::1 fc00::1 fd00:ec2::254 fec0::1 ff02::1 2001:db8::1
  ::ffff:127.0.0.1 ::ffff:a9fe:a9fe ::7f00:1 64:ff9b::a00:1 2002:7f00:1:: 2001::1 example.com`;

test.each(refused.split(/\s+/))("%j is refused", (address) => {
  expect(isPermitted(address, [])).toBe(false);
});

test.each(["8.8.8.8", "172.15.255.255", "172.32.0.1", "100.128.0.1", "2606:4700::1111", "::ffff:8.8.8.8"])(
  "%s is public",
  (address) => {
    expect(isPermitted(address, [])).toBe(true);
  },
);

test("an allowed range admits its own addresses and no others", () => {
  const allowed = ["10.1.0.0/16", "::1/128"];
  const admitted = ["10.1.2.3", "::ffff:10.1.0.1", "::1", "10.2.0.1", "127.0.0.1"].filter((a) =>
    isPermitted(a, allowed),
  );
  expect(admitted).toEqual(["10.1.2.3", "::ffff:10.1.0.1", "::1"]);
});
