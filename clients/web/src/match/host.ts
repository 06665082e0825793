import type { api } from "tablefold";
import { keysOf } from "../site/keys.js";
import { client } from "../site/server.js";
import { confirmed } from "../ui/dialog.js";

/** The orders of whoever made the table. */
export class Host {
  constructor(readonly matchId: string) {}

  /** Nothing, unless this browser made the match. */
  static of(matchId: string): Host | undefined {
    return keysOf(matchId).host ? new Host(matchId) : undefined;
  }

  order(order: api.HostOrder): Promise<unknown> {
    const { matchId } = this;
    return client.lobby.manageMatch({ matchId, token: keysOf(matchId).host, order });
  }

  async remove({ seat, name }: api.Player): Promise<void> {
    if (await confirmed(`Remove ${name}?`, "They lose their seat.", "Remove")) {
      await this.order({ remove: { seat } });
    }
  }

  async cancel(): Promise<void> {
    if (
      await confirmed("Cancel the match?", "It ends for everyone, with no result.", "Cancel it")
    ) {
      await this.order({ abort: {} });
    }
  }
}
