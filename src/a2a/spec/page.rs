//! `docs/requirements.md`, from the ledger and the accounts. Written by `explain --all`.

use std::fmt::Write;

use super::accounts::{Accounts, Statement, cite, is_in_proto};
use crate::{
    a2a::model::{COMMON, DIALECTS, Dialect},
    engine::{Basis, Ledger, Level},
};

/// The accounts are those of the common version.
pub fn page(accounts: &Accounts) -> String {
    let ledger = COMMON.ledger();
    let mut out = format!(
        "# Requirements\n\n\
         <!-- Generated: cargo run -q -- explain --all > docs/requirements.md -->\n\n\
         What the kit checks of {}, release {}, and what it does not. The wording is ours; each section links to the \
         specification. `agent-tck explain ID` prints one requirement with its tests.\n",
        ledger.title, ledger.version
    );
    overview(&mut out, ledger, accounts);
    bases(&mut out, ledger);
    out.push_str("\n## The requirements\n\nAn ID in bold is also one of a2aproject/a2a-tck.\n");
    requirements(&mut out, COMMON);
    gaps(&mut out, accounts);
    untestable(&mut out, ledger, accounts);
    for dialect in DIALECTS.into_iter().filter(|it| *it != COMMON) {
        let Ledger { title, version, .. } = dialect.ledger();
        let _ = write!(
            out,
            "\n## The requirements of {title}\n\nThe sections are those of release {version}. An ID is that of the \
             like requirement above, with `{}` before it; see [versions](versions.md).\n",
            dialect.id_prefix
        );
        requirements(&mut out, dialect);
    }
    out + UPKEEP
}

const UPKEEP: &str = "
## Following a new release

```sh
make spec SPEC_DIR=path/to/A2A    # or: agent-tck spec path/to/A2A
```

This compares a checkout of the specification with `scenarios/requirements/a2a-statements.yaml` and `proto/`. It lists the \
statements that were added, changed, moved or removed, the sections whose other text or tables changed, and every \
difference in messages, fields, enums and methods. It exits 0 if there is none, 1 if there are some, and 2 if it cannot \
read the checkout. The file holds fingerprints and not the specification's text, so copy the new fingerprints from that output.
";

/// Where a statement stands. Each is in exactly one row of the overview.
#[derive(PartialEq)]
enum Standing {
    Tested,
    Partly,
    Gap,
    Untestable,
}

fn standing(statement: &Statement, ledger: &Ledger) -> Standing {
    let has_tests = |id: &String| {
        ledger
            .get(id)
            .is_some_and(|requirement| requirement.reason.is_none())
    };
    match (
        statement.requirements.iter().any(has_tests),
        &statement.gap,
        &statement.reason,
    ) {
        (true, None, None) => Standing::Tested,
        (true, ..) => Standing::Partly,
        (false, Some(_), _) => Standing::Gap,
        (false, None, _) => Standing::Untestable,
    }
}

fn overview(out: &mut String, ledger: &Ledger, accounts: &Accounts) {
    let sum = |keep: &dyn Fn(&Statement) -> bool| {
        [0, 1, 2].map(|level| {
            accounts
                .statements
                .iter()
                .filter(|each| keep(each))
                .map(|each| each.keywords()[level])
                .sum()
        })
    };
    let prose =
        |wanted| sum(&|each| !is_in_proto(&each.section) && standing(each, ledger) == wanted);
    let requirements = |tested| {
        Level::ALL.map(|level| {
            ledger
                .requirements
                .iter()
                .filter(|each| each.level == level && each.reason.is_none() == tested)
                .count()
        })
    };
    let rows = [
        ("Requirements with tests", requirements(true)),
        ("Requirements that cannot be tested", requirements(false)),
        (
            "**Keywords in the specification**",
            sum(&|each| !is_in_proto(&each.section)),
        ),
        ("… in statements that are tested", prose(Standing::Tested)),
        ("… tested in part", prose(Standing::Partly)),
        ("… that could be tested, but are not", prose(Standing::Gap)),
        (
            "… that no black-box test of an agent can check",
            prose(Standing::Untestable),
        ),
        (
            "**Keywords in the proto's comments**",
            sum(&|each| is_in_proto(&each.section)),
        ),
    ];
    let rows = rows.map(|(title, [must, should, may])| {
        vec![
            title.to_owned(),
            must.to_string(),
            should.to_string(),
            may.to_string(),
        ]
    });
    table(out, &["", "MUST", "SHOULD", "MAY"], rows);
    let fields = &accounts.required_fields;
    let _ = write!(
        out,
        "\nA statement is a sentence with one of those keywords. Of the proto's {} REQUIRED fields, {} are checked. \
         The assignment of statements to requirements is model-labelled.\n",
        fields.len(),
        fields
            .iter()
            .filter(|field| !field.requirements.is_empty())
            .count()
    );
}

fn bases(out: &mut String, ledger: &Ledger) {
    out.push_str(
        "\n## What the requirements rest on\n\nA failure names its basis. Only the first three can make a MUST; \
         a rule on any other warns, and blocks only under `--strict`. The bases are model-labelled.\n",
    );
    let rows = Basis::ALL.map(|basis| {
        let counts = Level::ALL.map(|level| {
            let all = ledger.requirements.iter();
            let own = all.filter(|each| each.basis == Some(basis) && each.level == level);
            own.count().to_string()
        });
        let key = format!("`{basis:?}`").to_lowercase();
        [basis.to_string(), key].into_iter().chain(counts).collect()
    });
    table(out, &["Basis", "In JSON", "MUST", "SHOULD", "MAY"], rows);
}

fn requirements(out: &mut String, dialect: &Dialect) {
    let ledger = dialect.ledger();
    let family = |id: &str| {
        let name = dialect.key(id).split('-').next().unwrap_or_default();
        format!("{}{name}", dialect.id_prefix)
    };
    for group in ledger
        .requirements
        .chunk_by(|one, next| family(&one.id) == family(&next.id))
    {
        let _ = write!(out, "\n### {}\n", family(&group[0].id));
        let rows = group.iter().map(|each| {
            let id = if each.official {
                format!("**{}**", each.id)
            } else {
                each.id.clone()
            };
            let rule = match &each.reason {
                Some(reason) => format!("{}. *Not tested.* {reason}", each.summary),
                None => each.summary.clone(),
            };
            let basis = each.basis.iter().map(Basis::to_string);
            vec![
                id,
                each.level.to_string(),
                link(ledger, &each.section),
                basis
                    .chain(each.note.clone())
                    .collect::<Vec<_>>()
                    .join(". "),
                rule,
            ]
        });
        table(out, &["ID", "Level", "Section", "Basis", "Rule"], rows);
    }
}

fn gaps(out: &mut String, accounts: &Accounts) {
    out.push_str("\n## Could be tested, but is not\n");
    let statements = accounts.statements.iter().filter_map(|each| {
        Some(vec![
            cite(&each.section),
            each.says.clone(),
            each.gap.clone()?,
        ])
    });
    let fields = accounts.required_fields.iter().filter_map(|each| {
        Some(vec![
            "proto".to_owned(),
            format!("`{}` is required", each.field),
            each.gap.clone()?,
        ])
    });
    table(
        out,
        &["Section", "Statement", "What is missing"],
        statements.chain(fields),
    );
}

fn untestable(out: &mut String, ledger: &Ledger, accounts: &Accounts) {
    out.push_str("\n## Cannot be tested from outside\n\nA star marks a section whose statement is tested in part.\n");
    let rows = accounts.reasons.iter().map(|(name, reason)| {
        let all: Vec<_> = accounts
            .statements
            .iter()
            .filter(|each| each.reason.as_ref() == Some(name))
            .collect();
        let star = |each| {
            if standing(each, ledger) == Standing::Partly {
                "\\*"
            } else {
                ""
            }
        };
        let mut sections: Vec<String> = all
            .iter()
            .map(|each| cite(&each.section) + star(each))
            .collect();
        sections.dedup();
        vec![reason.clone(), all.len().to_string(), sections.join(", ")]
    });
    table(out, &["Why", "Statements", "Sections"], rows);
}

fn link(ledger: &Ledger, section: &str) -> String {
    ledger.link(section).map_or_else(
        || cite(section),
        |url| format!("[{}]({url})", cite(section)),
    )
}

fn table(out: &mut String, heads: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
    let _ = write!(
        out,
        "\n| {} |\n|{}\n",
        heads.join(" | "),
        "---|".repeat(heads.len())
    );
    for row in rows {
        let cells: Vec<String> = row.iter().map(|cell| cell.replace('|', "\\|")).collect();
        let _ = writeln!(out, "| {} |", cells.join(" | "));
    }
}
