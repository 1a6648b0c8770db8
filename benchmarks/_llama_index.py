"""LlamaIndex in a process of its own, for benchmarks.peers. It imports nothing of the product.

It reads a job from the JSON file that it is given, and writes its results over it.
"""

import json
import resource
import sys
import time
from pathlib import Path

import torch
from llama_index.core import (
    PromptTemplate,
    QueryBundle,
    Settings,
    SimpleDirectoryReader,
    VectorStoreIndex,
)
from llama_index.core.node_parser import MarkdownNodeParser, SentenceSplitter
from llama_index.core.postprocessor import SentenceTransformerRerank
from llama_index.embeddings.huggingface import HuggingFaceEmbedding
from llama_index.readers.file import PagedCSVReader

RETRIEVED, KEPT, REPLY_TOKENS = 8, 3, 128
WARM_UP = "¿Qué dice la política?"
PROMPT = PromptTemplate(
    "Contexto:\n{context_str}\n\nCon base solo en el contexto, responde en español y en una o dos "
    "oraciones.\nPregunta: {query_str}"
)


def build_index(site, embedder):
    """Chunks stay inside a section, carry its parents' headings, and fit the embedder whole."""
    documents = SimpleDirectoryReader(
        site / "corpus",
        recursive=True,
        file_extractor={".csv": PagedCSVReader()},
        file_metadata=lambda _: {},
    ).load_data()
    room = embedder.max_length - 2  # For the two special tokens.
    splitter = SentenceSplitter(
        chunk_size=room, chunk_overlap=room // 8, tokenizer=embedder._model.tokenizer.tokenize
    )
    index = VectorStoreIndex.from_documents(
        documents, transformations=[MarkdownNodeParser(), splitter]
    )
    index.storage_context.persist(site / "llama_index")
    return index


def load_generator(job):
    from llama_index.llms.llama_cpp import LlamaCPP  # No part of the time to a first index.

    return LlamaCPP(
        model_path=job["language_model"],
        temperature=0,
        max_new_tokens=REPLY_TOKENS,
        context_window=2048,
        model_kwargs={"n_threads": job["threads"], "n_threads_batch": job["threads"]},
        generate_kwargs={"repeat_penalty": 1.1},
        completion_to_prompt=lambda text: (
            f"<|im_start|>user\n{text}<|im_end|>\n<|im_start|>assistant\n"
        ),
        verbose=False,
    )


def timed(work, *arguments):
    start = time.perf_counter()
    return work(*arguments), time.perf_counter() - start


def ask(index, reranker, questions, generated):
    engine = index.as_query_engine(
        similarity_top_k=RETRIEVED, node_postprocessors=[reranker], text_qa_template=PROMPT
    )
    engine.retrieve(QueryBundle(WARM_UP))
    found = [timed(engine.retrieve, QueryBundle(question)) for question in questions]
    written = [timed(engine.query, question) for question in questions[:generated]]
    return {
        "retrieved": [([hit.text for hit in hits], seconds) for hits, seconds in found],
        "generated": [(str(reply), seconds) for reply, seconds in written],
    }


def main():
    file = Path(sys.argv[1])
    job = json.loads(file.read_text())
    torch.set_num_threads(job["threads"])
    Settings.embed_model = embedder = HuggingFaceEmbedding(job["embedder"], embed_batch_size=32)
    results = {"start_up": time.time() - job["launched"], "sites": {}}
    Settings.llm = load_generator(job)
    reranker = SentenceTransformerRerank(KEPT, job["reranker"], trust_remote_code=False)
    for site, questions in job["sites"].items():
        index, seconds = timed(build_index, Path(site), embedder)
        results["sites"][site] = {"index": seconds, "chunks": len(index.docstore.docs)}
        if questions:
            results["sites"][site] |= ask(index, reranker, questions, job["generated"])
            results["gigabytes"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    file.write_text(json.dumps(results))


if __name__ == "__main__":
    main()
