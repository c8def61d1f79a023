import { listOf } from '../../analysis/wording/quantities';
import type { Config } from '../../config/schema';

export function formatNotices({ format, lacks }: Config): string[] {
  if (lacks.length === 0) return [];
  return [
    `This project is in format ${format}, so it goes without ${listOf(lacks)}. \`heckler upgrade\` converts it.`,
  ];
}
