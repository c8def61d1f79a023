// What a reader sees of Markdown and XML, by parsers that were written elsewhere.
import { marked } from 'marked';
import { SaxesParser } from 'saxes';

/** The element names, attribute values and text of a document. Throws unless it is well formed. */
export function readXml(xml) {
  const read = { elements: [], attributes: [], text: '' };
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => {
    read.elements.push(name);
    read.attributes.push({ ...attributes });
  });
  parser.on('text', (text) => (read.text += text));
  parser.write(xml).close();
  return read;
}

export function readMarkdown(markdown) {
  const { elements, text } = readXml(`<root>${marked.parse(markdown)}</root>`);
  return { elements: [...new Set(elements.slice(1))].sort(), text };
}
