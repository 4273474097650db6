// Gives the Office manifest the version of package.json. Office takes four numbers and no label.
import { readFileSync, writeFileSync } from 'node:fs';

const [numbers] = JSON.parse(readFileSync('package.json', 'utf8')).version.split(/[-+]/);
const manifest = readFileSync('manifest.xml', 'utf8');
const stamped = manifest.replace(/(?<=<Version>)[^<]*/, `${numbers}.0`);
if (stamped !== manifest) writeFileSync('manifest.xml', stamped);
