"""The chat. A language model may read a message that the parser cannot, but writes none of any reply.

`parser` turns a message into an intent, and `routes` passes that to `new_search` or `follow_ups` for a
reply. `conversations` has what is remembered, and `constraints` what may be asked of a chain.
"""
