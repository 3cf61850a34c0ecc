APART = "Marigold Thistlewhip to Kofi Butterscotch"
TOGETHER = "Marigold Thistlewhip to Pip Tumbleweather"


class Talk:
    """One visitor's conversation, over HTTP."""

    def __init__(self, client):
        self.client = client
        self.id = None

    async def say(self, message, **more):
        response = await self.client.post(
            "/api/chat", json={"message": message, "conversationId": self.id, **more}
        )
        assert response.status_code == 200, response.text
        self.id = response.json()["conversationId"]
        return response.json()

    async def take(self, choice):
        return await self.say(choice["message"], searchId=choice["searchId"], photoId=choice["photoId"])

    async def ending(self, answer):
        assert answer["search"], answer["reply"]
        return (await self.client.get(f"/api/searches/{answer['search']['id']}?wait=60")).json()

    async def search(self, message, **more):
        return await self.ending(await self.say(message, **more))


def ends(search):
    return search["personA"]["name"], search["personB"]["name"]


def between(search):
    return [person["name"] for person in search["chain"]["people"][1:-1]]
