import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { PlanState } from '../../text/plans';
import { keepPlace, lastPlace } from '../links';
import { Icon } from './icon';

interface Holding {
  children?: ComponentChildren;
}

export function Section({
  title,
  count,
  about,
  children,
}: Holding & { title: string; count?: number; about?: string }): VNode {
  return (
    <section>
      <h2>
        {title} {count !== undefined && <span class="count">{count.toLocaleString('en')}</span>}
      </h2>
      {about && <p class="about">{about}</p>}
      {children}
    </section>
  );
}

/** A list that grows by a page at a time, so that a long one costs little to draw. */
export function PagedList<Item>({
  items,
  page = 20,
  keepsPlace,
  draw,
}: {
  items: Item[];
  page?: number;
  /** Back returns to as much of it as was shown. One list in a view may do so. */
  keepsPlace?: boolean;
  draw: (item: Item) => ComponentChildren;
}): VNode {
  const [shown, setShown] = useState((keepsPlace && lastPlace().shown) || page);
  return (
    <>
      <ul class="rows" onClick={() => keepsPlace && keepPlace({ shown })}>
        {items.slice(0, shown).map((item) => (
          <li>{draw(item)}</li>
        ))}
      </ul>
      <More left={items.length - shown} onClick={() => setShown(shown + page * 5)} />
    </>
  );
}

export function More({ left, onClick }: { left: number; onClick: () => void }): VNode | null {
  if (left <= 0) return null;
  return (
    <button type="button" class="button more" onClick={onClick}>
      Show more ({left.toLocaleString('en')} left)
    </button>
  );
}

/** A titled list, which is left out when it is empty. */
export function ListSection<Item>({
  title,
  about,
  items,
  draw,
}: {
  title: string;
  about?: string;
  items: Item[];
  draw: (item: Item) => ComponentChildren;
}): VNode | null {
  if (items.length === 0) return null;
  return (
    <Section title={title} count={items.length} about={about}>
      <PagedList items={items} draw={draw} />
    </Section>
  );
}

/** A line of a list. With `link`, all of it is one link. */
export function Row({ link, children }: Holding & { link?: string }): VNode {
  const content = <div class="row-text">{children}</div>;
  if (!link) return <div class="row">{content}</div>;
  return (
    <a class="row" href={link}>
      {content}
      <Icon name="next" />
    </a>
  );
}

export function Note({ tone, children }: Holding & { tone: PlanState }): VNode {
  return (
    <div class={`note tone-${tone}`}>
      <Icon name={tone} />
      <div>{children}</div>
    </div>
  );
}

export function Alert({ text }: { text?: string }): VNode {
  return (
    <div role="alert" hidden={!text}>
      <Note tone="failed">{text}</Note>
    </div>
  );
}

/** Names and values. A pair without a value is left out. */
export function Facts({ of }: { of: [name: string, value: ComponentChildren][] }): VNode {
  return (
    <dl class="facts">
      {of
        .filter(([, value]) => value !== undefined && value !== false)
        .map(([name, value]) => (
          <>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </>
        ))}
    </dl>
  );
}

export function Absent({ title, children }: Holding & { title: string }): VNode {
  return (
    <div class="empty">
      <h1>{title}</h1>
      <p>{children}</p>
      <a href="#/">Go to the overview</a>
    </div>
  );
}
