//! Definition and document links.

use lsp_types::{DocumentLink, GotoDefinitionResponse, Position};

use super::{File, Kind};
use crate::ide::{self, Link};

fn links_of(file: &File) -> Option<Vec<Link>> {
    match &file.kind {
        Kind::Preview(slug) => Some(ide::preview::links(&file.view.shown, slug)),
        _ => None,
    }
}

pub fn definition(file: &File, position: Position) -> Option<GotoDefinitionResponse> {
    let line = file.content.line_at(file.offset(position));
    let link = links_of(file)?.into_iter().find(|link| line.meets(link.span))?;
    Some(vec![file.view.location(&link.target)].into())
}

pub fn links(file: &File) -> Option<Vec<DocumentLink>> {
    let convert = |link: Link| {
        let mut target = file.view.uri(&link.target.path);
        if !link.target.is_whole_file {
            target.set_fragment(Some(&format!("L{}", link.target.line())));
        }
        DocumentLink { range: file.range(link.span), target: Some(target), tooltip: None, data: None }
    };
    Some(links_of(file)?.into_iter().map(convert).collect())
}
