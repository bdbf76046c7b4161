//! Records a tool call together with how it ended. Part of the public API of `SessionChain`.

use std::{any::type_name, thread};

use serde::Serialize;
use serde_json::json;

use super::{AgentAction, SessionChain};
use crate::aap::{Decision, Error, hash_context, hash_payload};

impl SessionChain {
    /// Runs a tool and records the call.
    ///
    /// When the tool ends, an `invoke_tool` action is added with the time of its start and the
    /// hashes of its parameters and result. If it fails or panics there is no result hash, and an
    /// `abort` follows that names the error's type, never its message. Calls may nest and overlap.
    ///
    /// ```
    /// use agent_tck::aap::SessionChain;
    ///
    /// let chain = SessionChain::new();
    /// let parsed = chain.call_tool("support", "parse", "17", |text| text.parse::<u32>())?;
    /// assert_eq!(parsed, Ok(17));
    ///
    /// let failed = chain.call_tool("support", "parse", "x", |text| text.parse::<u32>())?;
    /// assert!(failed.is_err());
    /// assert!(chain.to_jsonl()?.contains(r#""error_type":"ParseIntError""#));
    /// # Ok::<(), agent_tck::aap::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The inner result is the tool's. The outer one fails before the tool runs if the parameters
    /// have no JSON form, or if the chain's file is gone, changed or out of room. It fails afterwards
    /// only if that happens during the call. A result with no JSON form is returned, and recorded
    /// without a hash.
    pub fn call_tool<P: Serialize, T: Serialize, E>(
        &self,
        actor: &str,
        tool: &str,
        parameters: P,
        run: impl FnOnce(P) -> Result<T, E>,
    ) -> Result<Result<T, E>, Error> {
        Call::begin(self, actor, tool, &parameters)?.end(run(parameters))
    }

    /// [`call_tool`](Self::call_tool) for an async tool. A call that is dropped before it ends, as
    /// by a timeout, is recorded as aborted with the error type `Cancelled`.
    ///
    /// A chain in a file blocks the task while its line reaches the disk.
    ///
    /// ```
    /// use agent_tck::aap::SessionChain;
    ///
    /// async fn search(query: &str) -> std::io::Result<Vec<String>> {
    ///     Ok(vec![format!("all about {query}")])
    /// }
    ///
    /// # tokio::runtime::Runtime::new()?.block_on(async {
    /// let chain = SessionChain::new();
    /// let hits = chain.call_tool_async("support", "search", "refunds", search).await??;
    /// assert_eq!((hits.len(), chain.len()), (1, 1));
    /// # Ok::<(), agent_tck::aap::Error>(())
    /// # })?;
    /// # Ok::<(), agent_tck::aap::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`call_tool`](Self::call_tool).
    pub async fn call_tool_async<
        P: Serialize,
        T: Serialize,
        E,
        F: Future<Output = Result<T, E>>,
    >(
        &self,
        actor: &str,
        tool: &str,
        parameters: P,
        run: impl FnOnce(P) -> F,
    ) -> Result<Result<T, E>, Error> {
        let call = Call::begin(self, actor, tool, &parameters)?;
        call.end(run(parameters).await)
    }
}

/// A call in progress. Dropping it records an abort.
struct Call<'a> {
    chain: &'a SessionChain,
    /// None once it has been recorded.
    invocation: Option<AgentAction>,
}

impl<'a> Call<'a> {
    fn begin(
        chain: &'a SessionChain,
        actor: &str,
        tool: &str,
        parameters: &impl Serialize,
    ) -> Result<Self, Error> {
        let context = hash_context(&json!({"tool": tool}))?;
        let invocation = AgentAction::new(actor, Decision::InvokeTool, context)
            .tool(tool)
            .parameters_hash(hash_payload(parameters)?);
        chain.check_call(&invocation, 0)?;
        Ok(Self {
            chain,
            invocation: Some(invocation),
        })
    }

    fn end<T: Serialize, E>(mut self, outcome: Result<T, E>) -> Result<Result<T, E>, Error> {
        match &outcome {
            Ok(result) => self.succeed(result)?,
            Err(_) => self.abort(short_type_name::<E>())?,
        }
        Ok(outcome)
    }

    fn succeed(&mut self, result: &impl Serialize) -> Result<(), Error> {
        let hash = hash_payload(result);
        if let Some(invocation) = self.invocation.take() {
            self.chain.add(match hash {
                Ok(hash) => invocation.result_hash(hash),
                Err(_) => invocation,
            })?;
        }
        Ok(())
    }

    fn abort(&mut self, error_type: &str) -> Result<(), Error> {
        if let Some(invocation) = self.invocation.take() {
            let abort = invocation.abort(error_type)?;
            self.chain.add_unsynced(invocation)?;
            self.chain.add(abort)?;
        }
        Ok(())
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        // There is nobody left to tell if this fails.
        let _ = self.abort(if thread::panicking() {
            "Panic"
        } else {
            "Cancelled"
        });
    }
}

/// Without its path and parameters, as in `ParseIntError`.
fn short_type_name<E>() -> &'static str {
    let path = type_name::<E>().split('<').next().unwrap_or_default();
    path.rsplit("::").next().unwrap_or(path)
}
