// The priority queue that other languages have in their libraries. It is not mutated.
module.exports = class Heap {
  #entries = [];

  size() {
    return this.#entries.length;
  }

  push(priority, value) {
    const entries = this.#entries;
    let at = entries.length;
    while (at > 0 && entries[(at - 1) >> 1].priority > priority) {
      entries[at] = entries[(at - 1) >> 1];
      at = (at - 1) >> 1;
    }
    entries[at] = { priority, value };
  }

  pop() {
    const entries = this.#entries;
    const { value } = entries[0];
    const last = entries.pop();
    let at = 0;
    for (let child = 1; child < entries.length; child = 2 * at + 1) {
      if (child + 1 < entries.length && entries[child + 1].priority < entries[child].priority) child++;
      if (entries[child].priority >= last.priority) break;
      entries[at] = entries[child];
      at = child;
    }
    if (entries.length > 0) entries[at] = last;
    return value;
  }
};
