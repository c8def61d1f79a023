import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Icon } from './icon';

/** It can scroll, so it takes the keyboard's focus. */
export function Code({ text }: { text: string }): VNode {
  return (
    <pre class="code" tabIndex={0}>
      {text}
    </pre>
  );
}

export function FoldedCode({
  title,
  text,
  open,
}: {
  title: string;
  text: string;
  open?: boolean;
}): VNode {
  return (
    <details open={open}>
      <summary>{title}</summary>
      <Code text={text} />
    </details>
  );
}

export function Command({ text }: { text: string }): VNode {
  const [copied, setCopied] = useState(false);
  const copy = async (button: HTMLElement): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
    } catch {
      // An embedded browser may deny the clipboard. Selected, the text is one keystroke away.
      getSelection()?.selectAllChildren(button.previousElementSibling as Element);
    }
  };
  return (
    <div class="command">
      <code>{text}</code>
      <button
        type="button"
        class="icon-button"
        aria-label={copied ? 'Copied' : 'Copy the command'}
        onClick={(event) => void copy(event.currentTarget)}
        onBlur={() => setCopied(false)}
      >
        <Icon name={copied ? 'recovered' : 'copy'} />
      </button>
    </div>
  );
}
