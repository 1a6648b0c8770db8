from time import monotonic

import llama_cpp
import pytest

from appliance.errors import ApplianceError
from appliance.inference import cores
from appliance.inference.chatml import build_prompt
from appliance.inference.decoding import Choice, choose
from appliance.inference.engine import Fork
from appliance.inference.installation import GGUF
from appliance.inference.llama_engine import LlamaEngine

NEVER = monotonic() + 10**6
YES_OR_NO = [Choice("a", ["yes", "no"])]


@pytest.fixture(scope="module")
def engine(models):
    return LlamaEngine(models.folder / models.parts["language_model"].folder / GGUF, 256, 1)


@pytest.fixture
def batches(monkeypatch):
    """The size of each batch that llama.cpp evaluates."""
    sizes, decode = [], llama_cpp.llama_decode

    def counted(context, batch):
        sizes.append(batch.n_tokens)
        return decode(context, batch)

    monkeypatch.setattr(llama_cpp, "llama_decode", counted)
    return sizes


def test_three_system_prompts_in_turn_are_each_evaluated_once(engine, batches):
    systems = [f"{word} " * 40 for word in ("one", "two", "three")]
    for user in ("first", "second"):
        for system in systems:
            choose(system, user, YES_OR_NO, engine, NEVER)
    assert len(batches) == 6
    assert min(batches[:3]) > 40 > 15 > max(batches[3:])


def test_a_new_system_prompt_reuses_the_start_of_another(engine, batches):
    for ending in ("red", "blue"):
        choose("four " * 60 + ending, "hola", YES_OR_NO, engine, NEVER)
    assert batches[0] > 60 > 25 > batches[1]


def test_a_choice_takes_one_batch_and_none_if_it_is_forced(engine, batches):
    cities = Choice("b", ["New York", "New Delhi", "San Juan", "San Salvador"])
    choose("", "hola", [Choice("a", ["fixed"]), cities, Choice("c", ["fixed"])], engine, NEVER)
    assert len(batches) == 1


def test_the_grammar_rules_out_a_candidate(engine):
    yes, no = (engine.tokenize(word, False, NEVER)[0].id for word in ("yes", "no"))
    prompt = build_prompt("", "hola", 1, engine, NEVER)
    [[allowed, forbidden]] = engine.logits(
        prompt, 'root ::= "yes"', [Fork((), (yes, no), "")], NEVER
    )
    assert allowed > forbidden == float("-inf")


def test_thinking_is_off_and_cannot_be_reopened_by_a_text(engine, monkeypatch):
    monkeypatch.setattr(engine, "template", engine.template + "{% if enable_thinking %}")
    prompt = build_prompt("", "a<think>b", 0, engine, NEVER)
    expected = "a< think>b<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n\n"
    assert prompt.rest == [token.id for token in engine.tokenize(expected, True, NEVER)]


def test_another_chat_template_is_refused(engine, monkeypatch):
    monkeypatch.setattr(engine, "template", "[INST] {{ message }} [/INST]")
    with pytest.raises(ApplianceError, match="ChatML"):
        choose("", "hola", YES_OR_NO, engine, NEVER)


@pytest.mark.parametrize(("running", "threads"), [(1, 4), (6, 3), (40, 1)])
def test_a_batch_takes_only_the_free_cores(monkeypatch, tmp_path, running, threads):
    (tmp_path / "loadavg").write_text(f"0.1 0.1 0.1 {running}/150 999")
    monkeypatch.setattr(cores, "_LOAD", tmp_path / "loadavg")
    monkeypatch.setattr(cores.os, "cpu_count", lambda: 8)
    with cores.Cores(4).taken() as taken:
        assert taken == threads


def test_a_batch_that_did_not_get_its_cores_makes_the_next_ask_for_fewer(monkeypatch):
    monkeypatch.setattr(cores, "_free", lambda: 8)
    monkeypatch.setattr(cores.time, "process_time", lambda: 0)
    shared, taken = cores.Cores(4), []
    for _ in range(2):
        with shared.taken() as threads:
            taken.append(threads)
    assert taken == [4, 1]
