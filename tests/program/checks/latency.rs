//! Each latency measure finds the boundaries that were planted.

use serde_json::json;

use crate::common::stock::opening;
use crate::common::tape::Line;
use crate::common::workdir::Workdir;

#[test]
fn boundaries_are_within_40_ms() {
    let call = opening(18_500)
        .agent(4730..5610, "One moment, please.")
        .tool(5700..6900, "book_repair")
        .agent(7570..9890, "Your repair is booked for Friday.")
        .caller(10_610..11_750, "And what will it cost?")
        .agent(12_970..15_630, "That depends on the pads, and on whether the")
        .caller(14_910..16_850, "Never mind, I will ask on Friday.");
    let planted: [(&str, &[[i64; 2]]); 5] = [
        ("first_audible_response", &[[3800, 4730], [11_750, 12_970]]),
        ("substantive_answer", &[[3800, 7570], [11_750, 12_970]]),
        ("tool_result_to_speech", &[[6900, 7570]]),
        ("interruption_to_yield", &[[14_910, 15_630]]),
        ("action_to_completion", &[[6900, 9890]]),
    ];
    for line in [Line::PHONE, Line { rate_hz: 16_000, level_dbfs: -21.0 }] {
        let workdir = Workdir::new();
        workdir.add(&call, &call.tape(line));
        let latency = &workdir.report("calls")["latency"];
        for (measure, gaps) in planted {
            let samples = latency[measure]["samples"].as_array().unwrap();
            let edges = samples.iter().flat_map(|sample| ["from_ms", "to_ms"].map(|key| sample[key].as_i64().unwrap()));
            let are_near = edges.zip(gaps.as_flattened()).all(|(found, planted)| (found - planted).abs() <= 40);
            assert!(samples.len() == gaps.len() && are_near, "{measure} on {line:?}: {samples:?}, not {gaps:?}");
        }
    }
}

#[test]
fn an_overlap_is_excluded_and_never_a_zero() {
    let workdir = Workdir::with(&[opening(6000).agent(3300..5500, "Which day suits you?")]);
    let measure = &workdir.report("calls")["latency"]["first_audible_response"];
    assert_eq!((&measure["median_ms"], &measure["samples"]), (&json!(null), &json!([])));
    assert_eq!(measure["excluded"].as_object().unwrap().values().collect::<Vec<_>>(), [1]);
}
