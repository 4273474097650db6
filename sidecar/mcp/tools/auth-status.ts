import { DataverseError } from '../../../engine/dataverse/dataverse-error.ts';
import { describeIdentity, trySignIn } from '../../auth/describe-identity.ts';
import { identityFor } from '../../auth/tokens.ts';
import { describeFailure } from '../../failure.ts';
import { environmentArguments } from '../arguments.ts';
import { defineTool, READS_DATAVERSE } from '../tool.ts';

export const authStatus = defineTool({
  name: 'auth_status',
  title: 'Check the sign-in',
  description:
    'Says whom dvload acts as in an environment (a user, an application, a given token, or nobody), and tries that sign-in. Give env or profile. It returns no token or secret and cannot sign in: when signedIn is false, problem says what the user must do.',
  annotations: READS_DATAVERSE,
  input: environmentArguments,
  async answer(input, { environments, signal }) {
    const environment = await environments.open(input);
    const { url } = environment;
    const identity = await identityFor(url, input.user);
    const actingAs = await describeIdentity(url, identity);
    const known = { environmentUrl: url, identity: identity.kind, actingAs };
    try {
      const userId = await trySignIn(environment, signal);
      return { fields: { ...known, signedIn: true, userId } };
    } catch (error) {
      // Being signed out is an answer to the question. Not reaching Dataverse is none.
      if (!(error instanceof DataverseError) || error.kind !== 'unauthorized') throw error;
      return { fields: { ...known, signedIn: false, problem: describeFailure(error).message } };
    }
  },
});
