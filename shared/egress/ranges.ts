import ipaddr from "ipaddr.js";

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

function within(address: Address, range: [Address, number]): boolean {
  return address.kind() === range[0].kind() && address.match(range);
}

export function isWithin(text: string, ranges: readonly string[]): boolean {
  return ipaddr.isValid(text) && ranges.some((range) => within(ipaddr.process(text), ipaddr.parseCIDR(range)));
}

/**
 * Whether Spoor may connect to an address: a public one, or one in a range that the operator allows.
 * IPv6 forms that embed an IPv4 address (mapped, NAT64, 6to4, Teredo) are no way round it.
 */
export function isPermitted(text: string, allowed: readonly string[]): boolean {
  if (!ipaddr.isValid(text)) {
    return false;
  }
  const address = ipaddr.process(text);
  const isPublic = address.range() === "unicast" && (address.kind() === "ipv4" || within(address, GLOBAL_IPV6));
  return isPublic || isWithin(text, allowed);
}
