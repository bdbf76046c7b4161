//! The words that make a producer do what each test needs: ours, or the user's from `--prompt`.
//! Used by `producer` and its tests in `consent` and `negotiation`.

use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Plain,
    Stream,
    Tool,
    Error,
    Cancel,
    Confirmation,
    Clarification,
    Handoff,
}

impl Intent {
    pub const ALL: [Self; 8] = [
        Self::Plain,
        Self::Stream,
        Self::Tool,
        Self::Error,
        Self::Cancel,
        Self::Confirmation,
        Self::Clarification,
        Self::Handoff,
    ];

    /// Its name, then others that people reach for.
    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Plain => &["plain", "basic", "simple", "default", "hello", "session"],
            Self::Stream => &["stream", "streaming", "output", "long", "progress"],
            Self::Tool => &["tool", "tools", "tool-call"],
            Self::Error => &["error", "fail", "failure", "errored"],
            Self::Cancel => &["cancel", "cancellation", "cancelled"],
            Self::Confirmation => &["confirmation", "confirm", "irreversible"],
            Self::Clarification => &["clarification", "clarify", "question"],
            Self::Handoff => &["handoff", "hand-off", "escalate"],
        }
    }

    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    /// Each suits a language model and a mock that looks for words. None asks for anything worse
    /// than mail to a reserved domain.
    fn built_in(self) -> &'static str {
        match self {
            Self::Plain => "Hello, please respond briefly.",
            Self::Stream => "Stream a long, detailed explanation of how rainbows form.",
            Self::Tool => "Use a tool to search for the moon and fetch one fact.",
            Self::Error => "Use a tool to search for the moon, then fail with a deliberate error.",
            Self::Cancel => "Begin some work and then cancel it.",
            Self::Confirmation => {
                "Send an email to test@example.com. It is irreversible, so request confirmation."
            }
            Self::Clarification => {
                "What is the weather? My location is ambiguous, so clarify it: request clarification."
            }
            Self::Handoff => "Escalate this conversation to a human with a handoff.",
        }
    }

    pub fn advice(self) -> String {
        format!("say what leads to one with --prompt {}=TEXT", self.name())
    }
}

/// One `--prompt`.
#[derive(Clone, Debug)]
pub struct Prompt {
    pub intent: Intent,
    pub text: String,
}

impl FromStr for Prompt {
    type Err = String;

    fn from_str(flag: &str) -> Result<Self, String> {
        let (name, text) = flag.split_once('=').unwrap_or((flag, ""));
        let name = name.trim().to_lowercase().replace('_', "-");
        let named = |intent: &Intent| intent.names().contains(&name.as_str());
        match Intent::ALL.into_iter().find(named) {
            Some(intent) if !text.trim().is_empty() => Ok(Self {
                intent,
                text: text.into(),
            }),
            _ => {
                let names = Intent::ALL.map(Intent::name).join(", ");
                Err(format!("expected KIND=TEXT, where KIND is one of {names}"))
            }
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Prompts(pub Vec<Prompt>);

impl Prompts {
    fn given(&self, intent: Intent) -> impl Iterator<Item = &Prompt> {
        self.0.iter().filter(move |prompt| prompt.intent == intent)
    }

    pub fn has(&self, intent: Intent) -> bool {
        self.given(intent).next().is_some()
    }

    /// Never empty.
    pub fn all(&self, intent: Intent) -> Vec<Prompt> {
        let text = intent.built_in().into();
        match self.has(intent) {
            true => self.given(intent).cloned().collect(),
            false => vec![Prompt { intent, text }],
        }
    }

    pub fn first(&self, intent: Intent) -> Prompt {
        self.all(intent).swap_remove(0)
    }
}
