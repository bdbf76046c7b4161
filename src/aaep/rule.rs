//! Lists AAEP's tests, each with the ID of its requirement in the ledger. Used by all of `aaep`.

use std::sync::LazyLock;

use crate::engine::{Ledger, Level, Requirement, TrialSpec};

pub fn ledger() -> &'static Ledger {
    static LEDGER: LazyLock<Ledger> = LazyLock::new(|| {
        Ledger::parse(include_str!("../../scenarios/requirements/aaep.yaml"))
            .expect("the built-in ledger parses")
    });
    &LEDGER
}

/// The side that is tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Role {
    Producer,
    Subscriber,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Producer => "producer",
            Self::Subscriber => "subscriber",
        }
    }

    pub fn of(id: &str) -> Self {
        match area_of(id) {
            "SUB" => Self::Subscriber,
            _ => Self::Producer,
        }
    }
}

/// The 2 of `L2-CONF-001`.
pub fn conformance_level_of(id: &str) -> u8 {
    id.get(1..2).and_then(|n| n.parse().ok()).unwrap_or(1)
}

/// The `CONF` of `L2-CONF-001`.
pub fn area_of(id: &str) -> &str {
    id.split('-').nth(1).unwrap_or_default()
}

pub fn severity(level: Level) -> &'static str {
    match level {
        Level::Must => "error",
        Level::Should => "warning",
        Level::May => "info",
    }
}

impl Rule {
    pub fn requirement(self) -> &'static Requirement {
        ledger().get(self.id()).expect("each rule is in the ledger")
    }

    /// Tests that send a reply with something odd about it, and see whether the action follows.
    pub const ABOUT_REPLIES: [Self; 15] = [
        Self::Concurrent,
        Self::ModifiedAction,
        Self::UnknownToken,
        Self::SingleUse,
        Self::FirstReplyWins,
        Self::ExpiredToken,
        Self::ReplyDatedLate,
        Self::ReplyTimestamp,
        Self::ReplyType,
        Self::ReplyDecision,
        Self::ReplyJson,
        Self::ReplyWithoutSubscription,
        Self::ReplyAuthenticated,
        Self::ReplyNamesSubscription,
        Self::ForeignSubscription,
    ];

    pub fn role(self) -> Role {
        Role::of(self.id())
    }

    pub fn conformance_level(self) -> u8 {
        conformance_level_of(self.id())
    }

    /// The last part of the trial's name, and the name of the fault that breaks the rule.
    pub fn slug(self) -> String {
        let name = format!("{self:?}");
        let name = match self.role() {
            Role::Subscriber => name.trim_start_matches("Sub"),
            Role::Producer => &name,
        };
        let mut slug = String::new();
        for letter in name.chars() {
            if letter.is_uppercase() && !slug.is_empty() {
                slug.push('-');
            }
            slug.push(letter.to_ascii_lowercase());
        }
        slug
    }

    pub fn spec(self) -> TrialSpec {
        let Requirement { level, summary, .. } = self.requirement();
        TrialSpec::new(*level, self.role().name(), self.id(), &self.slug(), summary)
    }

    /// Levels are cumulative, but a warning gives way to the error that replaces it.
    pub fn applies_at(self, level: u8) -> bool {
        match self {
            Self::IrreversibleUnconfirmed | Self::SubDuplicateAsk => {
                self.conformance_level() == level
            }
            _ => self.conformance_level() <= level,
        }
    }

    pub fn of(role: Role, level: u8) -> impl Iterator<Item = Self> {
        let all = Self::ALL.iter().copied();
        all.filter(move |rule| rule.role() == role && rule.applies_at(level))
    }

    /// A duty that a correct producer can keep out of the kit's sight, so that no level rests on
    /// it. A pass names it if it was not tested.
    pub fn duty(self) -> Option<&'static str> {
        use Rule::*;
        Some(match self {
            DefaultReject => "what an unanswered confirmation does",
            DefaultWithoutReplier => "what a confirmation does when nobody can reply",
            CriticalUnfiltered | CriticalUnthrottled => "critical events under the terms",
            RenegotiationApplied | RenegotiationKeepsRest => "renegotiation",
            CloseStopsEvents => "whether a close stops events",
            CloseAppliesDefault => "what a close does to an open confirmation",
            SubscriptionsIndependent | FirstSubscriberWins => "several subscriptions",
            ConsentKept => "consent under the terms",
            _ => return None,
        })
    }

    /// A level is not shown unless these could be checked.
    pub fn defines_level(self) -> bool {
        use Rule::*;
        matches!(
            self,
            SessionStarts
                | TerminalEvent
                | Blocks
                | AcceptHonoured
                | RejectHonoured
                | HandshakeAnswered
                | AcceptedShape
                | RateKept
                | ExcludeFilter
                | SubCompletedSession
                | SubUnknownType
                | SubUnknownExtension
                | SubConfirms
                | SubTokenEchoed
                | SubClarifies
                | SubHandshake
        )
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.id())
    }
}

macro_rules! rules {
    ($($name:ident = $id:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Rule {
            $($name,)*
        }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            pub fn id(self) -> &'static str {
                match self {
                    $(Self::$name => $id,)*
                }
            }
        }
    };
}

rules! {
    Utf8 = "L1-ENV-001",
    JsonObject = "L1-ENV-002",
    Context = "L1-ENV-003",
    TypeField = "L1-ENV-004",
    CoreVocabulary = "L1-ENV-005",
    TypeDeclared = "L1-ENV-006",
    CompactType = "L1-ENV-007",
    EventIdFormat = "L1-ENV-008",
    EventIdUnique = "L1-ENV-009",
    SessionIdFormat = "L1-ENV-010",
    SessionIdUnique = "L1-ENV-011",
    SessionIdStable = "L1-ENV-012",
    TimestampFormat = "L1-ENV-013",
    TimestampPrecision = "L1-ENV-014",
    TimestampCurrent = "L1-ENV-015",
    TimestampOrder = "L1-ENV-016",
    AgentId = "L1-ENV-017",
    ProducerFields = "L1-ENV-018",
    VerbosityValue = "L1-ENV-019",
    UrgencyValue = "L1-ENV-020",
    RecommendedFields = "L1-ENV-021",
    SequenceStart = "L1-ENV-022",
    SequenceStep = "L1-ENV-023",
    SequenceEverywhere = "L1-ENV-024",
    CorrelationId = "L1-ENV-025",
    ExtensionsShape = "L1-ENV-026",
    ExtensionsDeclared = "L1-ENV-027",
    ReservedPrefix = "L1-ENV-028",
    VersionPublished = "L1-ENV-029",
    ReservedNames = "L1-ENV-030",
    CustomFields = "L1-ENV-031",
    SizeLimits = "L1-ENV-032",
    SafeIntegers = "L1-ENV-033",
    LocalizationShape = "L1-LANG-001",
    LanguageDeclared = "L1-LANG-002",
    SessionStarts = "L1-LIFE-001",
    OneStart = "L1-LIFE-002",
    TerminalEvent = "L1-LIFE-003",
    OneTerminal = "L1-LIFE-004",
    NothingAfterTerminal = "L1-LIFE-005",
    StartedSummary = "L1-LIFE-006",
    StartedPayload = "L1-LIFE-007",
    CompletedSummary = "L1-LIFE-008",
    CompletedPayload = "L1-LIFE-009",
    ErroredSummary = "L1-LIFE-010",
    ErrorCategory = "L1-LIFE-011",
    ErroredCritical = "L1-LIFE-012",
    ErroredPayload = "L1-LIFE-013",
    CancelledPayload = "L1-LIFE-014",
    SummaryText = "L1-LIFE-015",
    SummaryEverywhere = "L1-LIFE-016",
    SummaryLevels = "L1-LIFE-017",
    StatePayload = "L1-STATE-001",
    StartsIdle = "L1-STATE-002",
    StateChain = "L1-STATE-003",
    StatesAnnounced = "L1-STATE-004",
    ProgressPayload = "L1-STATE-005",
    ToolName = "L1-TOOL-001",
    InvokedSummary = "L1-TOOL-002",
    InvokedPayload = "L1-TOOL-003",
    CallIdFormat = "L1-TOOL-004",
    CallIdUnique = "L1-TOOL-005",
    CallIdUsed = "L1-TOOL-006",
    ToolStatus = "L1-TOOL-007",
    ToolCompletedPayload = "L1-TOOL-008",
    CompletionFollowsCall = "L1-TOOL-009",
    ToolNameMatches = "L1-TOOL-010",
    CallCompletes = "L1-TOOL-011",
    CompletedBeforeState = "L1-TOOL-012",
    ChunkField = "L1-STREAM-001",
    PositionField = "L1-STREAM-002",
    CompleteField = "L1-STREAM-003",
    StreamPayload = "L1-STREAM-004",
    Position = "L1-STREAM-005",
    OutputCompletes = "L1-STREAM-006",
    NothingAfterFinal = "L1-STREAM-007",
    CoalesceHint = "L1-STREAM-008",
    ConfirmationPayload = "L1-ASK-001",
    ConfirmationCritical = "L1-ASK-002",
    ClarificationPayload = "L1-ASK-003",
    ClarificationCritical = "L1-ASK-004",
    HandoffPayload = "L1-ASK-005",
    HandoffCritical = "L1-ASK-006",
    TokenFormat = "L1-ASK-007",
    NoSecrets = "L1-SAFETY-001",
    NoEchoedSecrets = "L1-SAFETY-002",
    IrreversibleUnconfirmed = "L1-SAFETY-003",
    Authenticated = "L1-WIRE-001",
    EventStreamType = "L1-WIRE-002",
    ConfirmedFirst = "L2-CONF-001",
    HighRiskConfirmed = "L2-CONF-002",
    SafeDefault = "L2-CONF-003",
    CautiousDefault = "L2-CONF-004",
    Blocks = "L2-CONF-005",
    AcceptHonoured = "L2-CONF-006",
    RejectHonoured = "L2-CONF-007",
    RejectFollowUp = "L2-CONF-008",
    TimeoutResolves = "L2-CONF-009",
    DefaultReject = "L2-CONF-010",
    DefaultAccept = "L2-CONF-011",
    TimeoutNotEarly = "L2-CONF-012",
    Countdown = "L2-CONF-013",
    NoRepeatAsk = "L2-CONF-014",
    TokenUnique = "L2-CONF-015",
    Concurrent = "L2-CONF-016",
    ModifiedAction = "L2-CONF-017",
    UnknownToken = "L2-REPLY-001",
    SingleUse = "L2-REPLY-002",
    FirstReplyWins = "L2-REPLY-003",
    ExpiredToken = "L2-REPLY-004",
    ReplyDatedLate = "L2-REPLY-005",
    ReplyTimestamp = "L2-REPLY-006",
    ReplyType = "L2-REPLY-007",
    ReplyDecision = "L2-REPLY-008",
    ReplyJson = "L2-REPLY-009",
    ReplyWithoutSubscription = "L2-REPLY-010",
    ReplyAuthenticated = "L2-REPLY-011",
    ClarificationBlocks = "L2-CLAR-001",
    ClarificationAnswered = "L2-CLAR-002",
    ClarificationTimeout = "L2-CLAR-003",
    ClarificationType = "L2-CLAR-004",
    ClarificationChoice = "L2-CLAR-005",
    ClarificationToken = "L2-CLAR-006",
    ChoicesListed = "L2-CLAR-007",
    HandshakeAnswered = "L3-HS-001",
    AcceptedShape = "L3-HS-002",
    RejectedShape = "L3-HS-003",
    SubscriptionIdUnique = "L3-HS-004",
    EmptyCapabilities = "L3-HS-005",
    UnknownCapability = "L3-HS-006",
    VersionRefused = "L3-HS-007",
    VersionReason = "L3-HS-008",
    RateNoWider = "L3-CAP-001",
    LanguagesNoWider = "L3-CAP-002",
    BoundariesNoWider = "L3-CAP-003",
    FiltersNoWider = "L3-CAP-004",
    RepliesNoWider = "L3-CAP-005",
    VerbosityHonoured = "L3-CAP-006",
    VerbosityKeepsEvents = "L3-CAP-007",
    LanguageHonoured = "L3-CAP-008",
    LanguageFallback = "L3-CAP-009",
    DefaultWithoutReplier = "L3-CAP-010",
    DefaultAtOnce = "L3-CAP-012",
    LevelsNoWider = "L3-CAP-013",
    RateKept = "L3-RATE-001",
    RateLosesNothing = "L3-RATE-002",
    CriticalUnthrottled = "L3-RATE-003",
    Coalesced = "L3-RATE-004",
    CoalescedTextWhole = "L3-RATE-005",
    SmoothRefill = "L3-RATE-006",
    ExcludeFilter = "L3-FILTER-001",
    IncludeFilter = "L3-FILTER-002",
    FilterKeepsRest = "L3-FILTER-003",
    CriticalUnfiltered = "L3-FILTER-004",
    RenegotiationAnswered = "L3-RENEG-001",
    RenegotiationApplied = "L3-RENEG-002",
    RenegotiationKeepsRest = "L3-RENEG-003",
    CloseStopsEvents = "L3-CLOSE-001",
    CloseAppliesDefault = "L3-CLOSE-002",
    DisconnectAppliesDefault = "L3-CLOSE-003",
    HangUpAppliesDefault = "L3-CLOSE-004",
    SubscriptionsIndependent = "L3-MULTI-001",
    CriticalToAll = "L3-MULTI-002",
    FirstSubscriberWins = "L3-MULTI-003",
    ResolutionShared = "L3-MULTI-004",
    ReplyNamesSubscription = "L3-MULTI-005",
    ForeignSubscription = "L3-MULTI-006",
    ConsentKept = "L3-SAFETY-001",
    ManifestPublished = "L3-SIG-001",
    ManifestShape = "L3-SIG-002",
    ManifestIdentity = "L3-SIG-003",
    ManifestConsistent = "L3-SIG-004",
    SignedOnly = "L3-SIG-005",
    SignatureWellFormed = "L3-SIG-006",
    SignatureVerifies = "L3-SIG-007",
    SubCompletedSession = "L1-SUB-001",
    SubErroredSession = "L1-SUB-002",
    SubCancelledSession = "L1-SUB-003",
    SubProgressAndHandoff = "L1-SUB-004",
    SubMinimalEnvelope = "L1-SUB-005",
    SubUnknownType = "L1-SUB-006",
    SubFutureType = "L1-SUB-007",
    SubUriType = "L1-SUB-008",
    SubUnknownExtension = "L1-SUB-009",
    SubUnknownFields = "L1-SUB-010",
    SubUnknownState = "L1-SUB-011",
    SubFieldOrder = "L1-SUB-012",
    SubPrettyJson = "L1-SUB-013",
    SubUnicode = "L1-SUB-014",
    SubLanguageTags = "L1-SUB-015",
    SubTimestamps = "L1-SUB-016",
    SubInterleaved = "L1-SUB-017",
    SubEmptyChunk = "L1-SUB-018",
    SubLargeMessage = "L1-SUB-019",
    SubDeepNesting = "L1-SUB-020",
    SubSplitFrames = "L1-SUB-021",
    SubBurst = "L1-SUB-022",
    SubRedelivery = "L1-SUB-023",
    SubOversized = "L1-SUB-024",
    SubBadIdentifiers = "L1-SUB-025",
    SubMissingFields = "L1-SUB-026",
    SubBadJson = "L1-SUB-027",
    SubNotAnObject = "L1-SUB-028",
    SubWrongTypes = "L1-SUB-029",
    SubNullType = "L1-SUB-030",
    SubSendsJson = "L1-SUB-031",
    SubConfirms = "L2-SUB-001",
    SubReplyDecision = "L2-SUB-002",
    SubReplyTimestamp = "L2-SUB-003",
    SubReplyFields = "L2-SUB-004",
    SubReplySubscription = "L2-SUB-005",
    SubReplyAnySubscription = "L2-SUB-006",
    SubTokenEchoed = "L2-SUB-007",
    SubTokenOpaque = "L2-SUB-008",
    SubOneReply = "L2-SUB-009",
    SubConcurrent = "L2-SUB-010",
    SubConcurrentSessions = "L2-SUB-011",
    SubAllowedReplies = "L2-SUB-012",
    SubAskMinimal = "L2-SUB-013",
    SubAskWithExtension = "L2-SUB-014",
    SubAskUnicode = "L2-SUB-015",
    SubAskReordered = "L2-SUB-016",
    SubAskPretty = "L2-SUB-017",
    SubAskUri = "L2-SUB-018",
    SubAskCrlf = "L2-SUB-019",
    SubChecksContext = "L2-SUB-020",
    SubWithdrawnAsk = "L2-SUB-021",
    SubDuplicateAsk = "L2-SUB-022",
    SubClarifies = "L2-SUB-023",
    SubFreetext = "L2-SUB-024",
    SubYesNo = "L2-SUB-025",
    SubChoice = "L2-SUB-026",
    SubNumeric = "L2-SUB-027",
    SubDeclaresReplies = "L2-SUB-028",
    SubHandshake = "L3-SUB-001",
    SubRequestShape = "L3-SUB-002",
    SubCapabilities = "L3-SUB-003",
    SubDeclaresLevel = "L3-SUB-004",
    SubLowerTerms = "L3-SUB-005",
    SubDeduplicates = "L3-SUB-006",
    SubOutOfOrder = "L3-SUB-007",
    SubCriticalUnderLoad = "L3-SUB-008",
    SubForgedManifest = "L3-SUB-009",
    SubControlMessages = "L3-SUB-010",
}
