/** Redis gives a map as one list, each key before its value. A list that was cut lacks its last value. */
export const pairsOf = <Item>(flat: Item[]): [key: Item, value?: Item][] =>
  flat.flatMap((key, at): [Item, Item?][] => (at % 2 === 0 ? [[key, flat[at + 1]]] : []));
