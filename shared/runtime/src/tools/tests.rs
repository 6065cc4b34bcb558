use tempfile::TempDir;

use super::*;

const GIT: &str = r#"{"mcpServers": {"git": {"command": "uvx", "args": ["mcp-server-git"], "env": {"PORT": "80"}}}}"#;

/// `DIR` stands for a folder with the files `mcp.json`, `key` and `token`.
fn load(toml: &str, json: &str, variables: &[(&str, &str)]) -> Result<Vec<Server>, String> {
    let dir = TempDir::new().unwrap();
    let toml = if json.is_empty() { toml.to_owned() } else { format!("tools.file = 'DIR/mcp.json'\n{toml}") };
    for (name, text) in [("i.toml", &*toml), ("mcp.json", json), ("key", "\u{feff}hunter2\r\n"), ("token", "hunter2")] {
        std::fs::write(dir.path().join(name), text.replace("DIR", dir.path().to_str().unwrap())).unwrap();
    }
    let variables: BTreeMap<_, _> = variables.iter().map(|(name, text)| (name.to_string(), text.to_string())).collect();
    let config =
        Config::from_sources(Some(&dir.path().join("i.toml")), variables.clone()).map_err(|e| e.to_string())?;
    let servers = config.tool_servers_with(&|name| variables.get(name).cloned()).map_err(|e| e.to_string())?;
    assert!(!format!("{config:?} {servers:?}").contains("hunter2"));
    Ok(servers)
}

fn shown(servers: Result<Vec<Server>, String>) -> String {
    let pairs = |values: &Values| -> String {
        values.iter().map(|(name, value)| format!(" {name}={}", value.expose_secret())).collect()
    };
    let show = |server: &Server| {
        let reach = match &server.reach {
            Reach::Command { command, args, .. } => {
                args.iter().fold(command.clone(), |line, arg| line + "," + arg.expose_secret())
            }
            Reach::Url(url) => url.expose_secret().to_owned(),
        };
        let Server { name, values, gated_values, read_only, timeout, .. } = server;
        format!("{name}: {reach}{} |{} | {} {timeout:?}", pairs(values), pairs(gated_values), read_only.join(","))
    };
    servers.unwrap().iter().map(show).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_file_is_read_as_each_program_writes_it() {
    let vs_code = "\u{feff}// mine\r\n{\"inputs\": [], \"servers\": {\r\n\"Git\": {\"type\": \"stdio\", /* why */ \
        \"command\": \"uvx\", \"args\": [\"mcp-server-git\",], \"env\": {\"PORT\": 80}, \"cwd\": null, \
        \"autoApprove\": [\"git_commit\"]},\r\n\"old\": {\"type\": \"sse\", \"url\": \"x\", \"disabled\": true},}}";
    for json in [GIT, vs_code] {
        assert_eq!(shown(load("", json, &[])), "git: uvx,mcp-server-git PORT=80 | |  60s");
    }
    let remote = r#"{"mcpServers": {"My Wiki.v2": {"type": "streamable-http", "serverUrl": "HTTP://localhost/mcp"}}}"#;
    assert_eq!(shown(load("", remote, &[])), "my-wiki-v2: http://localhost/mcp | |  60s");
}

#[test]
fn a_table_adds_to_an_entry_or_replaces_it() {
    let adds = "[tools.servers.git]\nread_only = ['git_log']\nenv.A = true\ngated_env.B = 'b'\ntimeout_seconds = 5";
    assert_eq!(shown(load(adds, GIT, &[])), "git: uvx,mcp-server-git A=true PORT=80 | B=b | git_log 5s");
    assert_eq!(shown(load("tools.servers.git.command = 'mine'", GIT, &[])), "git: mine | |  60s");
    assert_eq!(shown(load("tools.servers.git.disabled = true", GIT, &[])), "");
}

#[test]
fn variables_set_up_a_server() {
    let variables = [
        ("ISOSCELES_TOOLS__SERVERS__A__COMMAND", "run"),
        ("ISOSCELES_TOOLS__SERVERS__A__ARGS", r#"["-r", "a b"]"#),
        ("ISOSCELES_TOOLS__SERVERS__A__ENV__Pin__CODE", "007"),
        ("ISOSCELES_TOOLS__SERVERS__A__READ_ONLY", "x, y"),
        ("ISOSCELES_TOOLS__SERVERS__B__URL", "http://localhost/"),
        ("ISOSCELES_TOOLS__SERVERS__B__GATED_HEADERS__X_API_KEY", "hunter2"),
        ("ISOSCELES_TOOLS__SERVERS__B__TIMEOUT_SECONDS", "9"),
        ("ISOSCELES_TOOLS__SERVERS__GIT__ARGS", "-r  /srv"),
    ];
    let expected = "a: run,-r,a b Pin__CODE=007 | | x,y 60s\nb: http://localhost/ | X-API-KEY=hunter2 |  9s\n\
        git: uvx,-r,/srv PORT=80 | |  60s";
    assert_eq!(shown(load("", GIT, &variables)), expected);
}

#[test]
fn secrets_come_from_variables_and_files() {
    let toml = "[tools.servers.a]\ncommand = 'run'\nargs = ['${K}', '${env:K}!', '${NO:-or}', '$${K} $K']\n\
        gated_env.KEY = 'Bearer ${file:DIR/key}'";
    let expected = "a: run,hunter2,hunter2!,or,${K} $K | KEY=Bearer hunter2 |  60s";
    assert_eq!(shown(load(toml, "", &[("K", "hunter2")])), expected);
}

#[test]
fn each_mistake_is_named_without_its_secret() {
    let variables =
        [("DISCORD_TOKEN", "hunter2"), ("NATS_PASSWORD", "hunter2"), ("ISOSCELES_MODEL__API_KEY", "hunter2")];
    let table = |keys| (format!("discord.token_file = 'DIR/token'\n[tools.servers.a]\n{keys}"), String::new());
    let entry = |keys| (String::new(), format!(r#"{{"mcpServers": {{"a": {{{keys}}}}}}}"#));
    for ((toml, json), says) in [
        (table("command = 'x'\nenv.T = '${DISCORD_TOKEN}'"), "`env.T` uses DISCORD_TOKEN, but no tool gets"),
        (table("command = 'x'\nargs = ['${env:NATS_PASSWORD}']"), "no tool gets"),
        (table("url = 'http://localhost/${ISOSCELES_MODEL__API_KEY}'"), "no tool gets"),
        (table("command = 'x'\nenv.T = '${file:DIR/./token}'"), "no tool gets"),
        (table("command = 'x'\nenv.T = '${file:DIR/none}'"), "cannot read"),
        (table("command = 'x'\nenv.T = '${UNSET}'"), "UNSET, which is not set"),
        (table("command = 'x'\nenv.T = '${hunter2'"), "without a `}`"),
        (table("command = 'x'\nenv.T = 3.10"), "text in quotes"),
        (table("command = 'x'\nenv = 'T=hunter2'"), "a table of names"),
        (table("command = 'x'\nenv.'T=hunter2' = ''"), "a name in `env`"),
        (table("command = 'x'\ngated_headers.A = 'hunter2'"), "takes `env`"),
        (table("url = 'http://localhost'\ngated_env.A = 'hunter2'"), "takes `headers`"),
        (table("url = 'http://localhost'\nheaders.A = \"hunter2\\nx\""), "line break"),
        (table("url = 'localhost:80/hunter2'"), "whole address"),
        (table("command = 'x'\nreadonly = []"), "unknown key `tools.servers.a.readonly`"),
        (table("read_only = []"), "no `command` or `url`"),
        (("tools.servers.gti.read_only = []".into(), GIT.into()), "tools.file has only git"),
        (entry(r#""command": "x", "args": "hunter2""#), "mcp.json, server a: `args` must be a list"),
        (entry(r#""command": "x", "env": {"T": "${input:key}"}"#), "only an editor"),
        (entry(r#""command": "x", "envFile": ".env""#), "`envFile` is not read"),
        (entry(r#""type": "sse", "url": "http://localhost""#), "disabled = true"),
        (entry(r#""command": hunter2"#), "not JSON: "),
        ((String::new(), r#"{"a": {"command": "x"}}"#.into()), "mcpServers"),
        ((String::new(), r#"{"servers": {"a b": {}, "A.b": {}}}"#.into()), "two servers are called `a-b`"),
    ] {
        let error = load(&toml, &json, &variables).unwrap_err();
        assert!(error.contains(says) && !error.contains("hunter2"), "no {says:?} in {error}");
    }
}
