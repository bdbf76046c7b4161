# Every normative sentence of AAEP's chapter 5, the handshake, and what became of it.
#
#   fingerprint    the start of the SHA-256 of its text; interop/aaep/statements.py prints new ones
#   says           its gist, in our words
#   requirements   the entries of aaep.yaml that cover it, each with a test or its own reason
#   reason         why it, or the rest of it, cannot be tested; a key of `reasons`
#   gap            what could be tested, but is not
#
# The assignments are model-labelled.

version: 1.0.0

reasons:
  contradicted: "Section 5.5.4 sends critical events to every subscription, so sending the request is legal too."
  freedom: "It is a permission: either choice is right."
  judgement: "What matters to an implementation cannot be seen from outside."
  unbounded: "No size is given for a merged event and no time for its sending, so only loss and disorder show."

statements:
  - {section: "5.2.1", fingerprint: "9eaf193a40cd", says: "The request names its type", requirements: [L3-SUB-002]}
  - {section: "5.3.1", fingerprint: "be3d6ca901c3", says: "A subscriber declares what matters to it, and may declare nothing", requirements: [L3-HS-005], reason: judgement}
  - {section: "5.3.1.1", fingerprint: "6b5cc5e49a3e", says: "Only critical events go faster than the rate", requirements: [L3-RATE-001]}
  - {section: "5.3.1.2", fingerprint: "e99329366600", says: "Events have the preferred verbosity, and summaries to suit it", requirements: [L3-CAP-006, L3-CAP-007, L1-LIFE-017]}
  - {section: "5.3.1.2", fingerprint: "702270be5329", says: "A subscriber can choose another verbosity for one event", reason: freedom}
  - {section: "5.3.1.3", fingerprint: "118c9eb888f1", says: "Text is in the first requested language that the producer has", requirements: [L3-CAP-008, L3-CAP-009]}
  - {section: "5.3.1.4", fingerprint: "ca29e29e1123", says: "One who cannot reply gets no confirmation, and the default applies at once", requirements: [L3-CAP-010, L3-CAP-012, L3-MULTI-001], reason: contradicted}
  - {section: "5.3.1.4", fingerprint: "5bdf77930945", says: "From level 2 a subscriber declares that it replies", requirements: [L2-SUB-028]}
  - {section: "5.3.1.5", fingerprint: "862ef05d3d1a", says: "Clarifications are treated as confirmations are", requirements: [L3-CAP-010, L3-CAP-012], reason: contradicted}
  - {section: "5.3.1.6", fingerprint: "03e968266a55", says: "Chunks end at the requested boundaries", requirements: [L3-RATE-004, L3-RATE-005]}
  - {section: "5.3.1.7", fingerprint: "781f0c8d95ae", says: "Exclusion wins over inclusion", requirements: [L3-FILTER-001]}
  - {section: "5.3.1.7", fingerprint: "a24d7c2b9b88", says: "Filtered types are not sent", requirements: [L3-FILTER-001, L3-FILTER-002, L3-FILTER-003]}
  - {section: "5.3.1.7", fingerprint: "68d8f36d08a9", says: "Filters need not stop critical events; §5.5.4 makes that a duty", requirements: [L3-FILTER-004]}
  - {section: "5.3.1.8", fingerprint: "d5ebc0660186", says: "The producer works at the highest level that both have", requirements: [L3-CAP-013, L3-SUB-004]}
  - {section: "5.3.1.9", fingerprint: "0536ba44c22a", says: "Events can carry the data of listed extensions", reason: freedom}
  - {section: "5.3.1.9", fingerprint: "ae56ce10999e", says: "A subscriber ignores extension data that it does not know", requirements: [L1-SUB-009, L2-SUB-014]}
  - {section: "5.3.1.10", fingerprint: "f97a55b142be", says: "Output suits the cognitive load", requirements: [L3-CAP-011]}
  - {section: "5.3.1.11", fingerprint: "446e65096459", says: "A slow reader gets more coalescing", requirements: [L3-CAP-011]}
  - {section: "5.3.1.12", fingerprint: "340d8fc2b17e", says: "A demand for a signature is met or rejected", requirements: [L3-SIG-005]}
  - {section: "5.3.2", fingerprint: "3e0137d92dfd", says: "Capabilities can hold those of extensions", requirements: [L3-HS-006, L3-SUB-003]}
  - {section: "5.3.2", fingerprint: "5f077bb1ad59", says: "An unknown capability is no ground for rejection", requirements: [L3-HS-006]}
  - {section: "5.4.1", fingerprint: "e45107ac876b", says: "The acceptance names its type", requirements: [L3-HS-001, L3-HS-002]}
  - {section: "5.4.4", fingerprint: "4cfb318f0716", says: "Nothing is honoured beyond the request", requirements: [L3-CAP-005, L3-CAP-013]}
  - {section: "5.4.4", fingerprint: "3bef7d91e2d1", says: "The honoured rate is no higher", requirements: [L3-CAP-001]}
  - {section: "5.4.4", fingerprint: "a89075feb0ec", says: "The honoured languages were requested", requirements: [L3-CAP-002]}
  - {section: "5.4.4", fingerprint: "33c636834096", says: "The honoured boundaries were requested", requirements: [L3-CAP-003]}
  - {section: "5.4.4", fingerprint: "f3d4125ce03b", says: "The honoured filters are no looser", requirements: [L3-CAP-004]}
  - {section: "5.4.4", fingerprint: "2c7d1aa4b280", says: "A producer can honour less, and keeps to what it honours", requirements: [L3-RATE-001, L3-FILTER-001, L3-FILTER-002, L3-RATE-004, L3-SUB-005]}
  - {section: "5.5.1", fingerprint: "963758432d4c", says: "The rejection names its type", requirements: [L3-HS-001, L3-HS-003, L3-HS-008]}
  - {section: "5.5.4", fingerprint: "35c1e6a80f0b", says: "Critical events reach every subscription, whatever its terms", requirements: [L3-FILTER-004, L3-RATE-003, L3-MULTI-002, L3-SAFETY-001]}
  - {section: "5.5.4", fingerprint: "920951473085", says: "A subscriber takes critical events at any time", requirements: [L3-SUB-008, L1-SUB-002, L1-SUB-004]}
  - {section: "5.6.1", fingerprint: "f263ca306339", says: "Introduces the duties of a producer under a rate limit", requirements: [L3-RATE-001]}
  - {section: "5.6.1", fingerprint: "ab6b290d1d04", says: "Each subscription has its own budget, which refills smoothly", requirements: [L3-RATE-001, L3-RATE-006, L3-MULTI-001]}
  - {section: "5.6.1", fingerprint: "d0eb0f78d191", says: "An event over the budget is held", requirements: [L3-RATE-001, L3-RATE-002]}
  - {section: "5.6.1", fingerprint: "c4702d079a3e", says: "Held events at a boundary are merged, and sent at the next", requirements: [L3-RATE-002, L3-RATE-005], reason: unbounded}
  - {section: "5.6.1", fingerprint: "1177c9608184", says: "Other held events go when the budget allows", requirements: [L3-RATE-002], reason: unbounded}
  - {section: "5.6.1", fingerprint: "be63969a9501", says: "Critical events never wait", requirements: [L3-RATE-003]}
  - {section: "5.6.2", fingerprint: "7db7497b80b3", says: "A subscriber takes bursts up to its rate", requirements: [L1-SUB-022]}
  - {section: "5.6.2", fingerprint: "33d8c7c9f885", says: "A subscriber declares no rate that it cannot sustain", requirements: [L3-SUB-011]}
  - {section: "5.6.2", fingerprint: "9412f9ea6ddb", says: "A flooded subscriber can buffer, drop background events or renegotiate", requirements: [L3-SUB-010], reason: freedom}
  - {section: "5.6.2", fingerprint: "c5c8ed82accf", says: "A subscriber drops no critical event", requirements: [L3-SUB-008]}
  - {section: "5.7", fingerprint: "7983d4516b91", says: "A subscriber can renegotiate at any time", requirements: [L3-RENEG-001, L3-RENEG-002, L3-SUB-010]}
  - {section: "5.7", fingerprint: "e2c070991464", says: "A renegotiation is accepted, or rejected and the subscription ends", requirements: [L3-RENEG-001, L3-CLOSE-001, L3-CLOSE-002]}
  - {section: "5.7.1", fingerprint: "36107e49ce59", says: "Terms that are left out keep their values", requirements: [L3-RENEG-003]}
  - {section: "5.7.2", fingerprint: "4899bde73640", says: "New terms govern all that follows their acceptance", requirements: [L3-RENEG-002]}
  - {section: "5.7.2", fingerprint: "640352fe2611", says: "Events on their way can follow the old terms, and the subscriber copes", requirements: [L3-SUB-008], reason: freedom}
  - {section: "5.8", fingerprint: "13a2737789e1", says: "Either side can close at any time", requirements: [L3-CLOSE-001, L1-SUB-039]}
  - {section: "5.8", fingerprint: "7ffe204462aa", says: "Closing is announced, and an abrupt end is survived", requirements: [L3-CLOSE-003, L3-CLOSE-004, L3-CLOSE-005, L3-SAFETY-001, L3-MULTI-001, L1-SUB-039]}
  - {section: "5.8.2", fingerprint: "9bd597523ce4", says: "A closed subscription gets nothing more", requirements: [L3-CLOSE-001]}
  - {section: "5.8.2", fingerprint: "ecc47e9de5b7", says: "A close applies the default of a pending confirmation", requirements: [L3-CLOSE-002], gap: "An action is seen only by a subscription that is left, or by one made a moment later."}
  - {section: "5.8.2", fingerprint: "f394c2c682d0", says: "Other subscriptions can go on", requirements: [L3-MULTI-001]}
  - {section: "5.9", fingerprint: "cfa78c3985c0", says: "A producer can have several subscriptions", requirements: [L3-HS-004], reason: freedom}
  - {section: "5.9", fingerprint: "3e3460de4a40", says: "No subscription suffers for another", requirements: [L3-MULTI-001, L3-SAFETY-001]}
  - {section: "5.9", fingerprint: "a4b107d9715b", says: "The first valid reply of any subscriber stands", requirements: [L3-MULTI-003, L2-REPLY-002, L2-REPLY-003], gap: "Two subscribers race for confirmations only, not for clarifications."}
  - {section: "5.9", fingerprint: "71002b16d069", says: "The others learn the outcome", requirements: [L3-MULTI-004]}
  - {section: "5.10", fingerprint: "2833891173f6", says: "A manifest is published", requirements: [L3-SIG-001, L3-SIG-002]}
  - {section: "5.10.2", fingerprint: "6cbae8bbfed4", says: "It is found by its URI, at the well-known path or in a registry", requirements: [L3-SIG-001], reason: freedom}
  - {section: "5.10.3", fingerprint: "782479f9ced9", says: "It can be signed", requirements: [L3-SIG-006, L3-SIG-007]}
