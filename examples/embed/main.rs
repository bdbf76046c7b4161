mod my_agent;

fn main() -> std::process::ExitCode {
    let suite = agent_tck::Suite::new().set("report-dir", "target/a2a");
    suite.run(async {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
        let url = format!("http://{}", listener.local_addr()?);
        tokio::spawn(my_agent::serve(listener, url.clone()));
        Ok(url)
    })
}
