// Signs a card with the JavaScript SDK. Reads {card, key, header} from stdin, and prints the card.
import { readFileSync } from "node:fs";
import { AgentCard, generateAgentCardSignature } from "@a2a-js/sdk";
import { importPKCS8 } from "jose";

const { card, key, header } = JSON.parse(readFileSync(0, "utf8"));
const sign = generateAgentCardSignature(await importPKCS8(key, header.alg), header);
const signed = await sign(AgentCard.fromJSON(card));
console.log(JSON.stringify(AgentCard.toJSON(signed)));
