import { Command } from 'commander';
import { readProfiles, removeProfile, saveProfile } from '../auth/profiles.ts';
import { sayGrid } from '../terminal/grid.ts';
import { say } from '../terminal/output.ts';

export function profileCommand(): Command {
  const profile = new Command('profile').description("keep environments' addresses under names");
  profile
    .command('add <name> <url>')
    .description('add a profile, or change its address')
    .action(async (name: string, url: string) => {
      say(`${name} is now ${await saveProfile(name, url)}.`);
    });
  profile
    .command('remove <name>')
    .description('remove a profile; its sign-in stays')
    .action(async (name: string) => {
      await removeProfile(name);
      say(`Removed ${name}.`);
    });
  profile.command('list').description('list the profiles').action(list);
  return profile;
}

async function list(): Promise<void> {
  const profiles = await readProfiles();
  if (profiles.size === 0) say('No profiles yet. Add one with: dvload profile add <name> <url>');
  sayGrid([...profiles]);
}
