from typing import TYPE_CHECKING

import click

from countersign.cli.database import database, fail, only_server

if TYPE_CHECKING:
    from tenants.sealing import Resealed

key = click.Group("key", help="Change the secret key.")


@key.command()
def rotate() -> None:
    """Encrypt everything under the key that now writes. A key in the data folder is first replaced by a new one."""
    with database(records=True):
        from django.conf import settings

        from countersign import environment
        from tenants import sealing, vault

        if environment.key_is_in_folder():
            done, advice = _replace_key_in_folder(), "The old key is gone from the data folder."
        elif settings.SECRET_KEY_FALLBACKS:
            done, advice = sealing.reseal(), "COUNTERSIGN_FALLBACK_SECRET_KEY can now be removed from every process."
        else:
            fail(
                "There is no old key to move from. Set COUNTERSIGN_SECRET_KEY to the new key and "
                "COUNTERSIGN_FALLBACK_SECRET_KEY to the old one, and run this again."
            )
        click.echo(
            f"Encrypted {done.credentials} credential(s) under the key {vault.fingerprint(settings.SECRET_KEY)}."
        )
        if done.unreadable:
            click.echo(f"{done.unreadable} are under a key that was lost, and must be entered again.")
        click.echo(f"{advice} Take a new backup: earlier ones need the old key, unless they hold it.")


def _replace_key_in_folder() -> "Resealed":
    """The file holds both keys for as long as either may be needed, so a kill at any point loses nothing."""
    from django.conf import settings

    from countersign import keyfile
    from tenants import sealing, vault

    with only_server():
        keys = keyfile.read(settings.DATA_DIR)
        if len(keys) == 1:  # otherwise this finishes a rotation that was cut off
            keys.insert(0, keyfile.new_key())
            keyfile.write(settings.DATA_DIR, keys)
        settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS = dict.fromkeys([*keys, *vault.keys()])
        done = sealing.reseal()
        keyfile.write(settings.DATA_DIR, keys[:1])
    return done


@key.command()
def forget() -> None:
    """Go on without a key that is lost. Its credentials must be entered again, and people must log in again."""
    with database(needs_key=False, records=True):
        from tenants import sealing

        lost = sealing.forget_lost_keys()
    click.echo(
        f"Forgot the key {', '.join(lost)}. Model keys and repository credentials must be entered again."
        if lost
        else "No key is missing, so none was forgotten."
    )
