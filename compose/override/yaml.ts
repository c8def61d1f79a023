import { Document, visit, type Node } from 'yaml';
import { mapStrings } from '../project/model';

/** Replaces what the user's files say. Untagged, Compose would merge the two. */
export class Replace {
  constructor(readonly value: unknown) {}
}

/** Removes what the user's files say. */
export const REMOVE = new Replace(null);

/** A value that Compose takes from its environment, so that the file does not hold it. */
export class Variable {
  constructor(readonly name: string) {}
}

export type YamlFields = Record<string, unknown>;

export function toYaml(override: YamlFields, comment: string): string {
  const maker = new Document();
  const toNode = (data: unknown): Node =>
    maker.createNode(
      mapStrings(data, (text) => text.replaceAll('$', '$$$$')),
      (_key: unknown, value: unknown) => {
        if (value instanceof Variable) return `\${${value.name}:-}`;
        if (!(value instanceof Replace)) return value;
        const node = toNode(value.value);
        node.tag = value === REMOVE ? '!reset' : '!override';
        return node;
      },
      { aliasDuplicateObjects: false },
    );
  const document = new Document(toNode(override));
  // Compose's parser follows YAML 1.1 in places, where `no` and `22:22` are not strings.
  visit(document, {
    Scalar(key, node) {
      if (key !== 'key' && typeof node.value === 'string') node.type = 'QUOTE_DOUBLE';
    },
  });
  document.commentBefore = comment.replace(/^/gm, ' ');
  return document.toString({ lineWidth: 0 });
}
