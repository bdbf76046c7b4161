//! ListTasks (§3.1.4). Called by the service.

use std::cmp::Reverse;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use chrono::DateTime;
use serde_json::{Value, json};

use super::{Request, Service, store::Task};
use crate::a2a::agent::call::Error;

const DEFAULT_PAGE_SIZE: usize = 50;
const MAX_PAGE_SIZE: usize = 100;

impl Service {
    pub(super) fn list(&self, request: &Request) -> Result<Value, Error> {
        let page_size = request.count("/pageSize")?.unwrap_or(DEFAULT_PAGE_SIZE);
        if !(1..=MAX_PAGE_SIZE).contains(&page_size) {
            let problem = format!("must be from 1 to {MAX_PAGE_SIZE}");
            return Err(Error::invalid("pageSize", problem));
        }
        let history_length = request.count("/historyLength")?;
        let cursor = read_token(request.text("/pageToken"))?.unwrap_or(u64::MAX);
        let (context_id, status) = (request.text("/contextId"), request.text("/status"));
        let since = DateTime::parse_from_rfc3339(request.text("/statusTimestampAfter")).ok();

        let store = self.store();
        let mut tasks: Vec<&Task> = store
            .owned_by(request.caller)
            .filter(|task| context_id.is_empty() || task.context_id == context_id)
            .filter(|task| status.is_empty() || task.state == status)
            .filter(|task| since.is_none_or(|since| task.updated.time >= since))
            .collect();
        let total_size = tasks.len();
        tasks.retain(|task| task.updated.serial < cursor);
        tasks.sort_unstable_by_key(|task| Reverse(task.updated.serial));

        let next_page_token = if tasks.len() > page_size {
            token(tasks[page_size - 1].updated.serial)
        } else {
            String::new()
        };
        let with_artifacts = request.params["includeArtifacts"] == true;
        let page = tasks.iter().take(page_size).map(|task| {
            if with_artifacts {
                task.snapshot(history_length)
            } else {
                task.summary(history_length)
            }
        });
        Ok(json!({
            "tasks": page.collect::<Vec<_>>(),
            "nextPageToken": next_page_token,
            "pageSize": page_size,
            "totalSize": total_size,
        }))
    }
}

/// A cursor: the serial number of the last item served, so that later changes shift no page.
pub fn token(serial: u64) -> String {
    URL_SAFE_NO_PAD.encode(format!("after:{serial}"))
}

pub fn read_token(token: &str) -> Result<Option<u64>, Error> {
    if token.is_empty() {
        return Ok(None);
    }
    let bytes = URL_SAFE_NO_PAD.decode(token).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    match text.strip_prefix("after:").map(str::parse) {
        Some(Ok(serial)) => Ok(Some(serial)),
        _ => Err(Error::invalid("pageToken", "is not from an earlier page")),
    }
}
