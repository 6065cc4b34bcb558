//! Reads a server's tools, page by page and within limits.

use isosceles_shared::tool::Tool;
use rmcp::model::PaginatedRequestParams;
use rmcp::{Peer, RoleClient};

use crate::failure::Failure;
use crate::settings::ServerSettings;

pub const TOOLS_MAX: usize = 1000;
/// With the server's. It is what a choice in Discord can hold.
const NAME_LENGTH_MAX: usize = 100;
const DESCRIPTION_LENGTH_MAX: usize = 2000;
const SCHEMA_SIZE_MAX: usize = 32 * 1024;

#[derive(Default, PartialEq)]
pub struct Listing {
    /// By name.
    pub tools: Vec<Tool>,
    /// Each with the reason.
    pub skipped: Vec<(String, &'static str)>,
}

impl Listing {
    /// With `only`, it keeps just the tool of that own name, and stops at its page.
    pub async fn read(peer: &Peer<RoleClient>, server: &ServerSettings, only: Option<&str>) -> Result<Self, Failure> {
        let patience = server.patience();
        tokio::time::timeout(patience, Self::pages(peer, server, only)).await.map_err(|_| Failure::Silent(patience))?
    }

    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.position(name).ok().map(|at| &self.tools[at])
    }

    async fn pages(peer: &Peer<RoleClient>, server: &ServerSettings, only: Option<&str>) -> Result<Self, Failure> {
        let (mut listing, mut cursor) = (Self::default(), None);
        for _ in 0..=TOOLS_MAX {
            let page = peer.list_tools(Some(PaginatedRequestParams::default().with_cursor(cursor))).await;
            let page = page.map_err(|error| Failure::of_request(error, server))?;
            if listing.tools.len() + listing.skipped.len() + page.tools.len() > TOOLS_MAX {
                return Err(Failure::TooMany);
            }
            for offered in page.tools.iter().filter(|offered| only.is_none_or(|name| offered.name == name)) {
                if let Err(reason) = listing.add(offered, server) {
                    listing.skipped.push((server.quote(&offered.name), reason));
                }
            }
            cursor = page.next_cursor;
            if cursor.is_none() || (only.is_some() && !listing.tools.is_empty()) {
                return Ok(listing);
            }
        }
        Err(Failure::Unusable("its list of tools does not end".to_owned()))
    }

    fn position(&self, name: &str) -> Result<usize, usize> {
        self.tools.binary_search_by(|tool| tool.name.as_str().cmp(name))
    }

    fn add(&mut self, offered: &rmcp::model::Tool, server: &ServerSettings) -> Result<(), &'static str> {
        let name = format!("{}.{}", server.name, offered.name);
        if offered.name.is_empty() || !offered.name.chars().all(|c| c.is_ascii_alphanumeric() || "_-./:".contains(c)) {
            return Err("its name has odd characters");
        }
        if name.len() > NAME_LENGTH_MAX {
            return Err("its name is too long");
        }
        let at = self.position(&name).err().ok_or("its name is taken")?;
        let schema = serde_json::to_string(&offered.input_schema).ok();
        let schema = schema.filter(|schema| schema.len() <= SCHEMA_SIZE_MAX).ok_or("its schema is too large")?;
        let description = offered.description.as_deref().or(offered.title.as_deref()).unwrap_or_default();
        let claims = offered.annotations.iter().flat_map(|claims| {
            [
                (claims.read_only_hint, "read-only"),
                (claims.destructive_hint, "destructive"),
                (claims.idempotent_hint, "idempotent"),
                (claims.open_world_hint, "open-world"),
            ]
        });
        let takes = |name: &str| offered.input_schema.get("properties").is_some_and(|all| all.get(name).is_some());
        let tool = Tool {
            usual: server.arguments.clone().into_iter().filter(|(name, _)| takes(name)).collect(),
            name,
            description: description.trim().chars().take(DESCRIPTION_LENGTH_MAX).collect(),
            schema,
            read_only: server.read_only.iter().any(|listed| *listed == offered.name),
            hints: claims.filter(|(claimed, _)| *claimed == Some(true)).map(|(_, hint)| hint).collect(),
        };
        self.tools.insert(at, tool);
        Ok(())
    }
}
