//! The gRPC binding (§10). The kit frames and decodes messages itself, to see what a stub would
//! hide. The client calls it.

mod status;

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use prost_reflect::MessageDescriptor;
use tonic::Code;

use super::{
    Call, Client, RawCall,
    client::override_headers,
    open::{Progress, place},
    protobuf,
};
use crate::{
    a2a::model::{Binding, Dialect, Operation},
    engine::text::excerpt,
    net::{BodyBuffer, HttpRequest, HttpResponse, NetError, Retries, limits},
};

const MEDIA_TYPE: &str = "application/grpc";
/// A flag for compression, then the length of the message.
const PREFIX: usize = 5;
const QUOTED_BYTES: usize = 48;

pub async fn call(
    client: &Client,
    call: &Call,
    mut request: HttpRequest,
    progress: &Progress,
) -> Result<(), NetError> {
    let params = client.message(call);
    let rpc = client.dialect().rpc(call.operation);
    let message = protobuf::encode(&rpc.input(), &params)?;
    prepare(client.dialect(), &mut request, rpc.name(), &message)?;
    request.shown_body = Some(params.to_string());
    override_headers(&mut request, &call.headers);
    exchange(client, request, Some(call.operation), progress).await
}

pub async fn raw(
    client: &Client,
    call: &RawCall,
    tenant: Option<&str>,
    mut request: HttpRequest,
    progress: &Progress,
) -> Result<(), NetError> {
    let method = call.path.trim_start_matches('/');
    let dialect = client.dialect();
    let operation = dialect.operation(Binding::Grpc, method.rsplit('/').next().unwrap_or_default());
    let field = operation.and_then(|known| dialect.rpc(known).input().get_field_by_name("tenant"));
    // It goes first, where it cannot repair a message that was cut short on purpose.
    let tenant = field
        .zip(tenant)
        .map(|(field, name)| protobuf::string_field(field.number(), name));
    let message = [tenant.as_deref().unwrap_or_default(), &call.body].concat();
    prepare(dialect, &mut request, method, &message)?;
    request.shown_body = Some(format!(
        "(protobuf, in base64) {}",
        BASE64_STANDARD.encode(&message)
    ));
    override_headers(&mut request, &call.headers);
    exchange(client, request, operation, progress).await
}

fn prepare(
    dialect: &Dialect,
    request: &mut HttpRequest,
    method: &str,
    message: &[u8],
) -> Result<(), NetError> {
    if method.contains('/') {
        request.url.set_path(method);
    } else {
        request
            .url
            .set_path(&format!("{}/{method}", dialect.service));
    }
    let length = u32::try_from(message.len())
        .map_err(|_| NetError::local("the request is too large for gRPC"))?;
    request.body = [&[0][..], &length.to_be_bytes(), message].concat().into();
    request.set_header("content-type", MEDIA_TYPE);
    request.set_header("te", "trailers");
    Ok(())
}

async fn exchange(
    client: &Client,
    mut request: HttpRequest,
    operation: Option<Operation>,
    progress: &Progress,
) -> Result<(), NetError> {
    request
        .headers
        .iter_mut()
        .for_each(|(name, _)| name.make_ascii_lowercase());
    let (net, mut retries) = (&client.net, Retries::default());
    loop {
        let mut response = net
            .send_recorded(request.clone(), &progress.recorder)
            .await?;
        let is_grpc = response.status == 200 && response.media_type().starts_with(MEDIA_TYPE);
        let mut messages = 0;
        if is_grpc {
            let mut reader = Reader {
                response: &mut response,
                unread: Bytes::new(),
                operation,
                progress,
            };
            messages = reader.read_all().await?;
        } else {
            response.body().await?;
        }
        let error = status::read(&mut response, is_grpc, progress)?;
        let is = |code: Code| {
            error
                .as_ref()
                .is_some_and(|error| error.code == Some(code as i64))
        };
        // Once a message has come, the call has had its effect and cannot go again.
        if let Some(error) = error
            .as_ref()
            .filter(|error| messages == 0 && status::is_rate_limit(error))
        {
            net.slow_down(
                status::pause(error, &response),
                &progress.recorder,
                &mut retries,
            )?;
        } else if !net
            .settle(
                &request,
                &mut response,
                messages == 0 && is(Code::Unauthenticated),
                &mut retries,
            )
            .await
        {
            let one_is_due =
                is_grpc && error.is_none() && operation.is_some_and(|it| !it.streams());
            progress.answer(|answer| {
                if one_is_due && messages != 1 {
                    answer.flaw(
                        "body",
                        "one message before the status OK",
                        format!("{messages} messages"),
                    );
                }
                answer.error = error;
            });
            return Ok(());
        }
        progress.start_over();
    }
}

struct Reader<'a> {
    response: &'a mut HttpResponse,
    unread: Bytes,
    /// None for a method that A2A lacks.
    operation: Option<Operation>,
    progress: &'a Progress,
}

impl Reader<'_> {
    /// Gives the number of messages.
    async fn read_all(&mut self) -> Result<usize, NetError> {
        let streams = self.operation.is_some_and(Operation::streams);
        let descriptor = self
            .operation
            .map(|operation| self.progress.dialect.rpc(operation).output());
        self.progress.answer(|answer| answer.streamed = streams);
        let mut count = 0;
        loop {
            let event = streams.then_some(count);
            let Some((flag, bytes)) = self.next_frame(event).await? else {
                return Ok(count);
            };
            count += 1;
            if count > limits::STREAM_EVENTS {
                return Err(limits::too_many_events());
            }
            let decoded = match self.expand(flag, &bytes)? {
                Ok(message) => self.decode(descriptor.as_ref(), &message)?,
                Err(cause) => Err(cause),
            };
            let shown = match &decoded {
                Ok(json) => json.to_string(),
                Err(_) => format!("(protobuf, in base64) {}", BASE64_STANDARD.encode(&bytes)),
            };
            match event {
                Some(_) => self.progress.recorder.event(&shown),
                None => self.progress.recorder.body(shown.as_bytes()),
            }
            self.progress.answer(|answer| match decoded {
                Ok(json) => answer.payloads.push(json),
                Err(cause) => {
                    let name = descriptor
                        .as_ref()
                        .map_or("message", MessageDescriptor::name);
                    let opening = bytes[..bytes.len().min(QUOTED_BYTES)].escape_ascii();
                    let got = format!(
                        "bytes that do not decode ({}), beginning \"{opening}…\"",
                        excerpt(&cause, 200)
                    );
                    answer.flaw(place(event), format!("a {name} in protobuf"), got);
                }
            });
        }
    }

    async fn next_frame(&mut self, event: Option<usize>) -> Result<Option<(u8, Bytes)>, NetError> {
        tokio::task::coop::consume_budget().await;
        let prefix = self.take(PREFIX).await?;
        let came = match prefix[..] {
            [] => return Ok(None),
            [flag, a, b, c, d] => {
                let length = u32::from_be_bytes([a, b, c, d]) as usize;
                if flag <= 1 && length > limits::ANSWER_BYTES {
                    return Err(limits::too_large());
                }
                let message = self.take(length).await?;
                if message.len() == length {
                    return Ok(Some((flag, message.into())));
                }
                PREFIX + message.len()
            }
            _ => prefix.len(),
        };
        let expected = "a message of the length that its prefix gives";
        let got = format!("{came} bytes that make no whole frame, and then the end");
        self.progress
            .answer(|answer| answer.flaw(place(event), expected, got));
        Ok(None)
    }

    /// This many bytes, or fewer if the answer ends first.
    async fn take(&mut self, count: usize) -> Result<Vec<u8>, NetError> {
        let mut buffer = BodyBuffer::default();
        while buffer.size() < count {
            if self.unread.is_empty() {
                let Some(chunk) = self.response.chunk().await? else {
                    break;
                };
                self.unread = chunk;
            }
            let wanted = self.unread.len().min(count - buffer.size());
            buffer.push(&self.unread.split_to(wanted));
        }
        Ok(buffer.join(count))
    }

    /// The kit offers no compression, but reads gzip so that such an agent is still tested.
    fn expand(&mut self, flag: u8, bytes: &Bytes) -> Result<Result<Bytes, String>, NetError> {
        match (flag, self.response.header("grpc-encoding")) {
            (0, _) => Ok(Ok(bytes.clone())),
            (1, Some("gzip")) => {
                let (mut decoder, mut expanded) =
                    (flate2::read::MultiGzDecoder::new(&bytes[..]), Vec::new());
                loop {
                    match decoder.by_ref().take(64 * 1024).read_to_end(&mut expanded) {
                        Ok(0) => return Ok(Ok(expanded.into())),
                        Ok(count) => self.response.allowance().add_bytes(count)?,
                        Err(error) => return Ok(Err(format!("corrupt gzip: {error}"))),
                    }
                }
            }
            _ => Ok(Err(format!(
                "the compression flag is {flag}, and the kit offered no compression"
            ))),
        }
    }

    fn decode(
        &mut self,
        descriptor: Option<&MessageDescriptor>,
        message: &[u8],
    ) -> Result<Result<serde_json::Value, String>, NetError> {
        match descriptor {
            Some(descriptor) => protobuf::decode(descriptor, message, self.response.allowance()),
            None => Ok(Ok(BASE64_STANDARD.encode(message).into())),
        }
    }
}
