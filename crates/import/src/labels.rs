//! What a speaker's label says about who is speaking.

use std::sync::LazyLock;

use earwitness_model::text::name_words;

/// Ordered from the surest caller to the surest agent. Of a call's two labels, the later one is the agent's:
/// `bot` is the agent beside `user`, and a test caller beside `agent`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Caller,
    Tester,
    Person,
    Unknown,
    /// `our agent` or `my bot`: the agent beside `user`, and a test caller beside `agent`.
    Own,
    Machine,
    Agent,
    Business,
}

/// The first that fits counts, so `Customer (bot)` is a caller and `human agent` an agent. Each has its English words,
/// then the Spanish and Romanian ones. `^` is the label's start and `$` its end, so that `US Bank` is not "us".
const PHRASES: [(Role, &str); 8] = [
    (Role::Business, "customer service, customer support, customer care, under test, al cliente"),
    (
        Role::Caller,
        "caller, customer, patient, client, guest, prospect, contact, cliente, clienta, paciente, llamante, apelant, apelantul, \
         clientul, clientă, pacient, pacientul, pacienta, pacientă",
    ),
    (Role::Tester, "tester, test bot, testbot, simulator, simulated, persona, simulador"),
    (
        Role::Business,
        "receptionist, reception, front desk, clinic, office, operator, representative, supervisor, callee, target, \
         ivr, recepcionista, recepción, recepcion, operador, operadora, clínica, clinica, recepție, recepţie, \
         receptie, recepționer, receptioner, operatorul, operatoare",
    ),
    (Role::Own, "^ our, ^ my, ^ nuestro, ^ nuestra, nostru, noastră"),
    (Role::Agent, "agent, agente, agentul"),
    (
        Role::Machine,
        "assistant, ai, bot, voicebot, model, gpt, asistente, asistent, asistentul, asistenta, asistentă, robot",
    ),
    (Role::Person, "user, human, person, ^ me $, ^ us $, usuario, usuaria, utilizator, utilizatorul"),
];

/// Each of [`PHRASES`] as its words, in the same order. Every line of a transcript is tried against them.
static PHRASE_WORDS: LazyLock<Vec<(Role, Vec<&str>)>> = LazyLock::new(|| {
    let each =
        |(role, phrases): (Role, &'static str)| phrases.split(", ").map(move |it| (role, it.split(' ').collect()));
    PHRASES.into_iter().flat_map(each).collect()
});

impl Role {
    pub fn of(label: &str) -> Self {
        let words = name_words(label);
        let marked: Vec<&str> = ["^"].into_iter().chain(words.iter().map(String::as_str)).chain(["$"]).collect();
        let fits = |phrase: &[&str]| marked.windows(phrase.len()).any(|window| window == phrase);
        PHRASE_WORDS.iter().find(|(_, phrase)| fits(phrase)).map_or(Self::Unknown, |(role, _)| *role)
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
            ("Our agent", "User"),
            ("My bot", "Customer"),
            ("Agent", "Our bot"),
            ("Assistant", "Me"),
            ("US Bank", "User"),
            ("Call Us agent", "Bot"),
            ("Asistentul", "Utilizator"),
            ("Recepție", "Apelant"),
            ("Atención al cliente", "Llamante"),
        ] {
            assert!(Role::of(agent) > Role::of(caller), "{agent}, {caller}");
        }
    }

    #[test]
    fn a_role_inside_another_word_does_not_count() {
        for label in ["Speaker 1", "Abbot", "Maid", "Usage", "Toys R Us"] {
            assert_eq!(Role::of(label), Role::Unknown, "{label}");
        }
    }
}
