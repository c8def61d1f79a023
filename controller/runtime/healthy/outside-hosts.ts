import type { Recording } from '../../model/recording';
import type { OfferToBlock } from '../context';
import { HealthySeries } from './healthy-series';

/** Warns of calls that leave the stack. If the user has them blocked, the test runs again. */
export async function warnOfOutsideHosts(
  series: HealthySeries,
  latest: Recording,
  offerToBlock?: OfferToBlock,
): Promise<Recording> {
  const hosts = outsideHosts(latest);
  if (hosts.length === 0 || series.lessons.blockOutside) return latest;

  const text = `The app calls hosts outside the stack, and will again in every execution: ${hosts.join(', ')}. Use --block-outside to refuse those calls. Heckler sends none of them twice, unless --service names its host.`;
  series.context.emit({ type: 'warning', text });
  if (await offerToBlock?.(hosts)) {
    series.teach({ blockOutside: true });
    return series.runAgain();
  }
  series.notices.push(text);
  return latest;
}

function outsideHosts({ records, sightings, blindSpots }: Recording): string[] {
  return [
    ...new Set(
      [...records, ...sightings, ...blindSpots]
        .filter(({ outside }) => outside)
        .map(({ to }) => to),
    ),
  ];
}
