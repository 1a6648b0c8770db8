"""Reading the pages without a browser."""

import uuid

import lxml.html

DEADLINE = "¿De cuántos días dispone el cliente para presentar su aclaración?"
UNANSWERABLE = "¿Quién ganó el partido de fútbol de ayer?"


def parsed(response):
    assert response.status_code == 200, response.text
    return lxml.html.fromstring(f"<div>{response.text}</div>")


def texts(node, path):
    return [" ".join(found.text_content().split()) for found in node.xpath(path)]


class Chat:
    def __init__(self, client):
        self.client, self.key = client, str(uuid.uuid4())
        self.path = f"/conversacion/{self.key}"

    def post(self, text, message_id=None):
        query = {"envio": message_id or uuid.uuid4().hex}
        return self.client.post(f"{self.path}/mensajes", params=query, data={"text": text})

    def send(self, text):
        return parsed(self.post(text))

    def rated(self, text, vote, comment=""):
        """The trace id of the turn."""
        [action] = self.send(text).xpath("//form[@data-opinion]/@action")
        self.client.post(action, data={"vote": vote, "comment": comment}).raise_for_status()
        return action.rpartition("/")[2]
