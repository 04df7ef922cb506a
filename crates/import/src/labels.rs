//! What a speaker's label says about who is speaking.

use earwitness_model::text::name_words;

/// Ordered from the surest caller to the surest agent. Of a call's two labels, the later one is the agent's:
/// `bot` is the agent beside `user`, and a test caller beside `agent`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Caller,
    Tester,
    Person,
    Unknown,
    Machine,
    Agent,
    Business,
}

/// The first that fits counts, so `Customer (bot)` is a caller and `human agent` an agent.
const PHRASES: [(Role, &str); 7] = [
    (Role::Business, "customer service, customer support, customer care, under test"),
    (Role::Caller, "caller, customer, patient, client, guest, prospect, cliente, paciente"),
    (Role::Tester, "tester, test bot, testbot, simulator, simulated, persona, our, my, me, us"),
    (
        Role::Business,
        "receptionist, reception, front desk, clinic, office, operator, representative, supervisor, callee, target, ivr",
    ),
    (Role::Agent, "agent, agente"),
    (Role::Machine, "assistant, ai, bot, voicebot, model, asistente"),
    (Role::Person, "user, human, usuario"),
];

impl Role {
    pub fn of(label: &str) -> Self {
        let spaced = format!(" {} ", name_words(label).join(" "));
        let fits = |phrases: &str| phrases.split(", ").any(|phrase| spaced.contains(&format!(" {phrase} ")));
        PHRASES.iter().find(|(_, phrases)| fits(phrases)).map_or(Self::Unknown, |(role, _)| *role)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_agent_s_label_outranks_the_caller_s() {
        for (agent, caller) in [
            ("assistant", "user"),
            ("AGENT", "BOT"),
            ("human_agent", "patient_bot"),
            ("Shop AI", "Customer (Bot)"),
            ("Receptionist", "Agent"),
            ("Agent under test", "Our agent"),
            ("Customer Service", "Odile"),
            ("Larkfield", "PatientBot"),
        ] {
            assert!(Role::of(agent) > Role::of(caller), "{agent}, {caller}");
        }
    }

    #[test]
    fn a_role_inside_another_word_does_not_count() {
        for label in ["Speaker 1", "Abbot", "Maid", "Usage"] {
            assert_eq!(Role::of(label), Role::Unknown, "{label}");
        }
    }
}
