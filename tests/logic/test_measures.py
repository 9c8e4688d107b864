from ggr_agents.proving import load_selector
from ggr_gym.logic import KnowledgeBase, measures
from ggr_gym.tasks.protocols import all_questions

QUESTIONS = all_questions(KnowledgeBase(["a -> b", "b -> c", "c -> d"]))
prover = load_selector("search")


def up_to_two_steps(questions):
    return [answer and answer[:2] for answer in prover(questions)]


def test_accuracy_and_hamming_distance_by_length():
    answers = up_to_two_steps(QUESTIONS)
    assert measures.accuracy_by_length(QUESTIONS, answers) == {0: 1, 1: 1, 2: 1, 3: 0}
    assert measures.hamming_by_length(QUESTIONS, answers) == {0: 0, 1: 0, 2: 0, 3: 1}
    assert measures.hamming_by_length(QUESTIONS, [None] * 12) == {0: 0, 1: 1, 2: 2, 3: 3}


def test_sub_proofs_count_only_hypotheses_that_were_asked():
    assert measures.sub_proof_table(QUESTIONS)[3] == (1, 6, 10)
    assert measures.sub_proof_table([q for q in QUESTIONS if q.length != 2])[3] == (1, 4, 6)


def test_localism_and_substitutivity():
    assert measures.localism(prover, QUESTIONS) == measures.substitutivity(prover, QUESTIONS) == 1
    assert measures.localism(up_to_two_steps, QUESTIONS) == 2 / 3
    assert measures.substitutivity(up_to_two_steps, QUESTIONS) == 1 / 2
    assert measures.localism(lambda questions: [None] * len(questions), QUESTIONS) == 0
