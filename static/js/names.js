const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** A test of whether a name holds every word of `search`, whatever their order, case and accents. */
export function finder(search) {
  const words = plain(search).match(/\S+/g) ?? [];
  return (name) => words.every((word) => plain(name).includes(word));
}
