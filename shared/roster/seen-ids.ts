/** Remembers which ids have been read, as 53-bit hashes: 16 MB for a million, and no id in the clear. */
export class SeenIds {
  #slots = new Float64Array(1024);
  #count = 0;

  /** Returns whether the id is new. */
  add(id: string): boolean {
    let low = 0x811c9dc5;
    let high = 0x27d4eb2f;
    for (let at = 0; at < id.length; at += 1) {
      low = Math.imul(low ^ id.charCodeAt(at), 0x9e3779b1);
      low ^= low >>> 15;
      high = Math.imul(high + low, 0x85ebca6b);
      high ^= high >>> 13;
    }
    if (this.#count > this.#slots.length * 0.7) {
      const hashes = this.#slots;
      this.#slots = new Float64Array(hashes.length * 2);
      this.#count = 0;
      hashes.forEach((hash) => void (hash === 0 || this.#insert(hash)));
    }
    return this.#insert((high >>> 11) * 2 ** 32 + (low >>> 0) || 1);
  }

  #insert(hash: number): boolean {
    const mask = this.#slots.length - 1;
    let slot = hash & mask;
    for (; this.#slots[slot] !== 0; slot = (slot + 1) & mask) {
      if (this.#slots[slot] === hash) {
        return false;
      }
    }
    this.#slots[slot] = hash;
    this.#count += 1;
    return true;
  }
}
