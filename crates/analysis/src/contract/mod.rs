//! The tools that an agent was given, in a form that is the same for every provider.

mod audit;
mod schema;

use std::collections::{BTreeMap, BTreeSet};

pub use audit::{Audit, Subject};
use earwitness_model::call::ToolDeclaration;
use serde::Serialize;
use serde_json::Value;

/// Values by where they stand in a declaration, such as `parameters.day.enum`.
type Facts = BTreeMap<String, Value>;

#[derive(Clone, Debug, Default)]
pub struct Contract {
    tools: BTreeMap<String, Tool>,
}

#[derive(Clone, Debug, Default)]
struct Tool {
    compared: Facts,
    /// Schema keywords that are not part of the common contract.
    left_out: BTreeSet<String>,
    /// The log has its name and nothing else.
    name_only: bool,
}

/// One way in which a contract departs from the expected one. `None` is "absent".
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Difference {
    pub tool: String,
    /// `tool` for the whole tool, `description`, or a path that begins with `parameters`.
    pub field: String,
    pub expected: Option<Value>,
    pub found: Option<Value>,
}

impl Contract {
    pub fn new(declarations: &[ToolDeclaration]) -> Self {
        let tool = |declaration: &ToolDeclaration| {
            let name_only = declaration.description.is_none() && declaration.parameters.is_none();
            let mut tool = Tool { name_only, ..Tool::default() };
            tool.compared.extend(
                declaration.description.as_deref().and_then(schema::prose).map(|text| ("description".into(), text)),
            );
            schema::flatten(declaration.parameters.as_ref(), &mut tool);
            (declaration.name.clone(), tool)
        };
        Self { tools: declarations.iter().map(tool).collect() }
    }

    /// How this contract departs from `expected`. A tool logged by name only is compared by name only.
    pub fn differences(&self, expected: &Self) -> Vec<Difference> {
        let mut differences = Vec::new();
        for name in keys(&expected.tools, &self.tools) {
            let mut differ = |field: &str, expected, found| {
                differences.push(Difference { tool: name.clone(), field: field.to_owned(), expected, found });
            };
            let (theirs, ours) = (expected.tools.get(name), self.tools.get(name));
            let Some((theirs, ours)) = theirs.zip(ours) else {
                differ("tool", theirs.map(|_| "declared".into()), ours.map(|_| "declared".into()));
                continue;
            };
            for field in
                keys(&theirs.compared, &ours.compared).into_iter().filter(|_| !theirs.name_only && !ours.name_only)
            {
                let (expected, found) = (theirs.compared.get(field), ours.compared.get(field));
                if expected != found {
                    differ(field, expected.cloned(), found.cloned());
                }
            }
        }
        differences
    }

    /// What decides whether two contracts are the same.
    fn identity(&self) -> Vec<(&String, &Facts)> {
        self.tools.iter().map(|(name, tool)| (name, &tool.compared)).collect()
    }
}

fn keys<'a, T>(one: &'a BTreeMap<String, T>, other: &'a BTreeMap<String, T>) -> BTreeSet<&'a String> {
    one.keys().chain(other.keys()).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn contract(parameters: Value) -> Contract {
        let parameters = Some(parameters).filter(Value::is_object);
        Contract::new(&[ToolDeclaration {
            name: "book".into(),
            description: Some("Book.".into()),
            parameters,
            effect: None,
        }])
    }

    fn field(schema: Value) -> Contract {
        contract(Value::from_iter([("properties", Value::from_iter([("x", schema)]))]))
    }

    fn fields(expected: &Contract, found: &Contract) -> Vec<String> {
        found.differences(expected).into_iter().map(|difference| difference.field).collect()
    }

    #[test]
    fn providers_spellings_are_one_contract() {
        let empty = json!({"type": "object", "properties": {}, "required": [], "additionalProperties": false});
        assert_eq!(contract(empty).differences(&contract(Value::Null)), []);
        for (one, other) in [
            (json!({"type": "INTEGER", "minimum": 1.0}), json!({"type": "integer", "minimum": 1})),
            (json!({"enum": ["b", "a"]}), json!({"enum": ["a", "b"]})),
            (json!({"const": "a"}), json!({"enum": ["a"]})),
            (json!({"min_items": "1"}), json!({"minItems": 1})),
            (json!({"type": "STRING", "nullable": true}), json!({"type": ["null", "string"]})),
            (json!({"anyOf": [{"type": "string"}, {"type": "null"}]}), json!({"type": ["string", "null"]})),
            (json!({"description": "A  day.\n"}), json!({"description": "A day."})),
        ] {
            assert_eq!(field(one.clone()).differences(&field(other)), [], "{one}");
        }
    }

    #[test]
    fn each_part_of_the_contract_is_compared() {
        for (one, other, path) in [
            (json!({"type": "integer"}), json!({"type": "number"}), "parameters.x.type"),
            (json!({"enum": ["a"]}), json!({"enum": ["A"]}), "parameters.x.enum"),
            (json!({"maximum": 5}), json!({}), "parameters.x.maximum"),
            (json!({"required": ["a"]}), json!({"required": []}), "parameters.x.required"),
            (json!({"items": {"minimum": 0.5}}), json!({"items": {"minimum": 1}}), "parameters.x[].minimum"),
            (json!({"properties": {"additionalProperties": {}}}), json!({}), "parameters.x.additionalProperties.type"),
        ] {
            assert_eq!(fields(&field(one), &field(other)), [path]);
        }
        assert_eq!(fields(&contract(Value::Null), &Contract::default()), ["tool"]);
    }

    #[test]
    fn references_are_followed_and_cycles_end() {
        let node = json!({"properties": {"next": {"$ref": "#/$defs/node"}, "size": {"type": "integer"}}});
        let referring = contract(json!({"properties": {"x": {"$ref": "#/$defs/node"}}, "$defs": {"node": node}}));
        assert_eq!(referring.tools["book"].compared["parameters.x.size.type"], "integer");
    }

    #[test]
    fn a_tool_logged_by_name_is_compared_by_name() {
        let bare = Contract::new(&[ToolDeclaration { name: "book".into(), ..ToolDeclaration::default() }]);
        assert_eq!(bare.differences(&field(json!({"type": "string"}))), []);
    }
}
