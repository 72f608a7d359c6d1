import { GitHubError, type Client } from './client.ts';

/** The fields that are used of GitHub's REST object. */
export interface PullRequest {
  number: number;
  html_url: string;
  state: string;
  body: string | null;
  merged_at: string | null;
  draft?: boolean;
  user: { login: string } | null;
  head: { ref: string; sha: string; repo: { full_name: string } | null };
  base: { ref: string; repo: { full_name: string } };
}

export interface Text {
  title: string;
  body: string;
}

/** A fork that was deleted has no repository. */
export const isFork = ({ head, base }: PullRequest): boolean => head.repo?.full_name !== base.repo?.full_name;

/** The pull requests of one repository. */
export class PullRequests {
  constructor(
    readonly client: Client,
    readonly at: { owner: string; repo: string },
  ) {}

  async defaultBranch(): Promise<string> {
    return (await this.client.request('GET /repos/{owner}/{repo}', this.at)).data.default_branch;
  }

  async get(number: number): Promise<PullRequest> {
    const route = 'GET /repos/{owner}/{repo}/pulls/{pull_number}';
    const { data } = await this.client.request(route, { ...this.at, pull_number: number }).catch((error: Error) => {
      throw new GitHubError(`Cannot read pull request ${number}. ${error.message}`, true);
    });
    return data;
  }

  /** Newest first. Those from forks are left out, whatever their branch is called. */
  async list(state: 'open' | 'closed', branch?: string): Promise<PullRequest[]> {
    const query = { ...this.at, state, head: branch && `${this.at.owner}:${branch}`, per_page: 100 };
    return (await this.client.paginate('GET /repos/{owner}/{repo}/pulls', query)).filter((pull) => !isFork(pull));
  }

  async edit(number: number, change: Partial<Text> & { state?: 'closed' }): Promise<PullRequest> {
    const parameters = { ...this.at, pull_number: number, ...change };
    return (await this.client.request('PATCH /repos/{owner}/{repo}/pulls/{pull_number}', parameters)).data;
  }

  /** Where the repository's plan has no drafts, the pull request is an ordinary one. */
  async open(branch: string, base: string, text: Text, draft: boolean): Promise<PullRequest> {
    try {
      const parameters = { ...this.at, head: branch, base, draft, ...text };
      return (await this.client.request('POST /repos/{owner}/{repo}/pulls', parameters)).data;
    } catch (error) {
      const said = error instanceof GitHubError ? error.message : '';
      if (draft && /draft pull requests are not supported/i.test(said)) return this.open(branch, base, text, false);
      // Another run was quicker, or an attempt whose answer was lost did go through.
      const [existing] = /already exists/i.test(said) ? await this.list('open', branch) : [];
      if (!existing) throw error;
      return existing.body === text.body ? existing : this.edit(existing.number, text);
    }
  }
}
