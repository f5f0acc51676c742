"""The exceptions. The engine raises them by name."""


class Error(Exception):
    """The base of Polyglow's exceptions. The message names the cause and the remedy."""


class InputError(Error, ValueError):
    """A file, an array or a setting is at fault. A simulation is left as it was."""


class DeviceError(Error, RuntimeError):
    """There is no driver, a device lacks something, or every device has failed."""


class NotFiniteError(Error, ArithmeticError):
    """The numbers overflowed. A simulation is left at an earlier, valid step."""


class AccuracyError(Error, RuntimeError):
    """Automatic steps could not keep the error within 1%. The simulation is left at an earlier step."""


class AccuracyWarning(UserWarning):
    """A result may be less accurate than you expect, or a device has failed and the others have taken over."""
