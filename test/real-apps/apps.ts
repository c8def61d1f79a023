// Products that others wrote, which the benchmark installs by package name and leaves unchanged.
import { homedir } from 'node:os';
import { join } from 'node:path';

export interface RealApp {
  /** Also its folder here, and the name of its labels and of its tape. */
  name: string;
  /** Answers once the app has started. */
  url: string;
  /** For an app from Debian: what its image, heckler-bench/NAME, is made of. */
  debian?: { packages: string[]; debconf?: string };
}

export const REAL_APPS: RealApp[] = [
  { name: 'vendure', url: 'http://127.0.0.1:22100/health' },
  {
    name: 'wordpress',
    url: 'http://127.0.0.1:22110/',
    debian: {
      packages: [
        ...['wordpress', 'wordpress-theme-twentytwentythree', 'apache2', 'libapache2-mod-php'],
        ...['php-cli', 'php-mysql', 'php-gd', 'php-xml', 'php-mbstring'],
      ],
    },
  },
  {
    name: 'redmine',
    url: 'http://127.0.0.1:22120/',
    debian: {
      packages: ['redmine', 'redmine-pgsql', 'puma'],
      // The package would set up its database, which does not exist until the stack starts.
      debconf: 'redmine redmine/instances/default/dbconfig-install boolean false',
    },
  },
  { name: 'directus', url: 'http://127.0.0.1:22130/server/ping' },
];

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'heckler-bench');

/** Holds a project folder for each app, with its image and its last search beside it. */
export const installed = (...path: string[]) => join(CACHE, 'real-apps', ...path);

/** Recordings of other people's products stay out of the repository. */
export const REAL_TAPES = join(CACHE, 'tapes');
