// Signs a card with the JavaScript SDK. Reads {card, key, header, typed} from stdin, and prints the card.
import { readFileSync } from "node:fs";
import { AgentCard, generateAgentCardSignature } from "@a2a-js/sdk";
import { importPKCS8 } from "jose";

const { card, key, header, typed } = JSON.parse(readFileSync(0, "utf8"));
const sign = generateAgentCardSignature(await importPKCS8(key, header.alg), header);
// The signer takes a card as JSON, or as the SDK's own type.
const signed = typed ? AgentCard.toJSON(await sign(AgentCard.fromJSON(card))) : await sign(card);
console.log(JSON.stringify(signed));
