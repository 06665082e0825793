import { client } from "../site/server.js";

export async function download(matchId: string, token: string, name: string): Promise<void> {
  const chunks: BlobPart[] = [];
  for await (const { chunk = "" } of client.replay.exportMatch({ matchId, token })) {
    chunks.push(Uint8Array.from(atob(chunk), (character) => character.charCodeAt(0)));
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(chunks));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
